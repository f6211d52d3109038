import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gate, validate } from "../../adapters/library/gates.ts";
import { validateAndSign, verify } from "../../adapters/library/receipt.ts";
import { asciiJson } from "../../core/base/printable.ts";
import { casesIn, exampleText, mapInParallel, NOW, PROPOSAL } from "../support/cases.ts";
import { KEYS } from "../support/keys.ts";
import { documentedFetch } from "../support/openapi.ts";
import { scratchFile, scratchFolder } from "../support/paths.ts";
import { RUNTIMES, run } from "../support/runtimes.ts";
import { SERVERS, startServer } from "../support/server.ts";

// A server takes only a stricter mode than its own, so every policy is set to audit, and each case asks for its mode.
const cases = casesIn("gates").map(({ mode, policy, ...entry }) => ({
  ...entry,
  mode: mode ?? policy?.enforcement?.mode ?? "block",
  policy: { version: "default limits", ...policy, enforcement: { ...policy?.enforcement, mode: "audit" } },
}));
const policyOf = ({ policy }) => JSON.stringify(policy);
const groups = [...new Set(cases.map(policyOf))].map((policy) => cases.filter((entry) => policyOf(entry) === policy));

const printed = (value) => `${asciiJson(value, 2)}\n`;
const resultOf = ({ gate: name, bytes, now, policy, mode }) =>
  name === "validate" ? validate(bytes, { now, policy, mode }) : gate(name, bytes, { now, policy, mode });

test.each(cases)("$gate: $name", (entry) => {
  const { verdict, findings, execution_authorized } = resultOf(entry);
  expect({ verdict, codes: findings.map(({ code }) => code), execution_authorized }).toEqual({
    verdict: entry.verdict,
    codes: entry.codes,
    execution_authorized: false,
  });
});

describe.each(SERVERS)("over HTTP on %s", (runtime) => {
  test("every case gives the library's bytes, as the OpenAPI document describes them", async () => {
    await mapInParallel(
      groups,
      async (group) => {
        const server = await startServer(runtime, { policy: group[0].policy });
        try {
          const request = await documentedFetch(server.url);
          for (const entry of group) {
            const route = entry.gate === "validate" ? "validate" : `gate/${entry.gate}`;
            const { status, text } = await request(
              `/v1/${route}?mode=${entry.mode}&now=${encodeURIComponent(entry.now)}`,
              {
                body: entry.bytes,
              },
            );
            expect({ status, text }, entry.name).toEqual({ status: 200, text: printed(resultOf(entry)) });
          }
        } finally {
          await server.stop();
        }
      },
      2,
    );
  });

  test("a receipt, and its verification, are the library's bytes", async () => {
    const [input, server] = [exampleText("proposal.json"), await startServer(runtime, { key: KEYS.key })];
    const request = await documentedFetch(server.url);
    const signed = await validateAndSign(input, { key: KEYS.key, now: NOW });
    expect((await request(`/v1/validate?now=${NOW}`, { body: input })).text).toBe(printed(signed));
    const verified = await request(`/v1/verify?now=${NOW}`, {
      body: JSON.stringify({ receipt: signed.receipt, input, audit: true }),
    });
    expect(verified.text).toBe(
      printed(await verify(signed.receipt, { pubkey: KEYS.pubkey, input, audit: true, now: NOW })),
    );
    expect(verified.json.valid).toBe(true);
    await server.stop();
  });
});

test("Deno runs a gate on stdin with no permission", async () => {
  const stdin = JSON.stringify(PROPOSAL.units);
  expect((await run("deno", ["gate", "units", "--now", NOW, "--input"], { stdin, permissions: [] })).stdout).toBe(
    printed(gate("units", stdin, { now: NOW })),
  );
});

describe.each(RUNTIMES)("the commands on %s", (runtime) => {
  // Every case has run on this runtime above, so a sample shows that the command prints the same.
  test("every twentieth case gives the library's bytes and its exit code", async () => {
    await mapInParallel(
      cases.filter((_, index) => index % 20 === 0 || process.env.PANDA_EVERY_CASE),
      async (entry) => {
        const name = entry.gate === "validate" ? ["validate"] : ["gate", entry.gate];
        const policy = ["--mode", entry.mode, "--policy", scratchFile("policy.json", policyOf(entry))];
        const { code, stdout } = await run(runtime, [...name, ...policy, "--now", entry.now, "--input"], {
          stdin: entry.bytes,
          permissions: ["-R"],
        });
        expect({ code, stdout }, entry.name).toEqual({
          code: entry.verdict === "BLOCK" ? 1 : 0,
          stdout: printed(resultOf(entry)),
        });
      },
    );
  });

  test("a key made here signs the library's receipt, which verifies to the library's bytes", async () => {
    const [key, receipt] = ["key", "receipt.json"].map((name) => join(scratchFolder(), name));
    const [path, input] = ["fixtures/examples/proposal.json", exampleText("proposal.json")];
    expect((await run(runtime, ["keygen", "--out", key], { permissions: ["-W"] })).code).toBe(0);
    await run(runtime, ["validate", "--input", path, "--now", NOW, "--key", key, "--receipt", receipt], {
      permissions: ["-RW"],
    });
    const signed = await validateAndSign(input, { key: readFileSync(key, "utf8"), now: NOW });
    expect(readFileSync(receipt, "utf8")).toBe(printed(signed.receipt));
    const { code, stdout } = await run(
      runtime,
      ["verify", receipt, "--pubkey", `${key}.pub`, "--input", path, "--audit", "--now", NOW],
      { permissions: ["-R"] },
    );
    const verification = await verify(signed.receipt, {
      pubkey: readFileSync(`${key}.pub`, "utf8"),
      input,
      audit: true,
      now: NOW,
    });
    expect({ code, stdout }).toEqual({ code: 0, stdout: printed(verification) });
  });
});
