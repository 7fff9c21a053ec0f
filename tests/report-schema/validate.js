// validate.js REPORT...: holds each report against the published mutation-testing-report-schema.
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { schema } from "mutation-testing-report-schema";

const ajv = new Ajv({ allErrors: true });
addFormats.default(ajv);
const validate = ajv.compile(schema);

for (const path of process.argv.slice(2)) {
  if (!validate(JSON.parse(readFileSync(path, "utf8")))) {
    console.error(`${path}: ${ajv.errorsText(validate.errors)}`);
    process.exitCode = 1;
  }
}
