description: The note is added first and its key recorded afterwards, so a crash between them adds two.
cause: record-apart
edits:
  - file: notes.js
    find: "fs.linkSync(draft, `${folder}/${name}`);"
    replace: |-
      if (!fs.existsSync(`${drafts}/${name}`)) fs.linkSync(draft, `${folder}/${id}`);
      fs.linkSync(draft, `${drafts}/${name}`);
  - file: notes.js
    find: "return read(name);"
    replace: "return read(`../drafts/${name}`);"
killed_by: [kill-anywhere]
