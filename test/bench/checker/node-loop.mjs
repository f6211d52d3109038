// The least that a batch checker on Node could do: parse each line and print a result, with no rules at all.
import { createReadStream, writeSync } from "node:fs";
import { createInterface } from "node:readline";

const fixed = JSON.parse(process.argv[3]);
let output = "";
createInterface({ input: createReadStream(process.argv[2]) })
  .on("line", (line) => {
    const packet = JSON.parse(line);
    fixed.token_key = `${packet.chain_id}:${packet.token_address}`;
    fixed.evidence_ids = packet.evidence_ids;
    output += `${JSON.stringify(fixed)}\n`;
    if (output.length < 65_536) return;
    writeSync(1, output);
    output = "";
  })
  .on("close", () => writeSync(1, output));
