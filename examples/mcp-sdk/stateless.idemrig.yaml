profile: ./profile.yaml
server:
  run: node stateless.js stdio
  mcp: stdio
  env: {DATA_DIR: "{{dir}}"}
write: {tool: add_note, arguments: {text: "{{marker}}"}}
refused: {arguments: {text: ""}}
effects: {tool: find_notes, arguments: {text: "{{marker}}"}, select: /result/structuredContent}
mutate: {mutants: mutants/}
