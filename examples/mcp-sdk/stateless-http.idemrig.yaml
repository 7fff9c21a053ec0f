profile: ./profile.yaml
server:
  run: node stateless.js http
  mcp: /mcp
  env: {DATA_DIR: "{{dir}}", PORT: "{{port}}"}
write: {tool: add_note, arguments: {text: "{{marker}}"}}
refused: {arguments: {text: ""}}
effects: {tool: find_notes, arguments: {text: "{{marker}}"}, select: /result/structuredContent}
mutate: {mutants: mutants/}
