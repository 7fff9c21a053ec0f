profile: ./profile.yaml
server:
  run: node stdio.js
  mcp: stdio
  env: {DATA_DIR: "{{dir}}"}
write: {tool: add_note, arguments: {text: "{{marker}}"}}
refused: {arguments: {text: ""}}
effects: {tool: find_notes, arguments: {text: "{{marker}}"}, select: /result/structuredContent}
mutate: {sources: [notes.js, tools.js], mutants: mutants/, set_aside: set-aside.yaml}
