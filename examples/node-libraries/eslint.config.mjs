import js from '@eslint/js';

export default [
  js.configs.recommended,
  {
    files: ['*.js'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { __dirname: 'readonly', console: 'readonly', fetch: 'readonly', process: 'readonly' },
    },
  },
];
