// Fails if Khronos's validator finds an error in any of the files named.
const { readFileSync } = require("node:fs");
const { validateBytes } = require("gltf-validator");

(async () => {
  for (const path of process.argv.slice(2)) {
    const { issues } = await validateBytes(new Uint8Array(readFileSync(path)));
    console.log(`${path}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
    if (issues.numErrors > 0) {
      console.log(issues.messages.filter((message) => message.severity === 0).slice(0, 10));
      process.exitCode = 1;
    }
  }
})();
