// Two ways to run a list of calls from a fresh, funded address, with no key and no deployment.

import type { Hex } from "viem";
import { concat, decodeFunctionResult, encodeFunctionData, keccak256, slice, toHex } from "viem/utils";
import type { Address } from "../../../core/base/address.ts";
import { SECONDS_A_DAY } from "../../../core/base/instant.ts";
import { member } from "../../../core/base/plain.ts";
import type { SellTest } from "../../../core/research/chain/sell-test.ts";
import { malformed } from "../../../core/research/providers/reply.ts";
import { abi as probeAbi, runtimeBytecode as probeCode } from "../../contracts/research/Probe.gen.ts";
import { type Call, orNull } from "./calls.ts";
import { hexOf, ifSupported, need } from "./rpc.ts";
import type { Snapshot } from "./snapshot.ts";

interface StepResult {
  readonly success: boolean;
  readonly data: Hex;
}

export type Results = ReadonlyMap<Call, StepResult>;

export interface Simulator {
  readonly method: SellTest["method"];
  /** The address that makes the calls. */
  readonly trader: Address;
  /** Runs `first`, and then `second`, soon or a day later. Null if the node refuses or ignores what that takes. */
  run(first: readonly Call[], second: readonly Call[], when: "soon" | "next day"): Promise<Results | null>;
}

/** Long enough for the usual cooldowns, which count seconds or a few blocks. */
const COOLDOWN = { seconds: 300, blocks: 10 };
const STEP_GAS = toHex(5_000_000);
const PROBE_GAS = toHex(16_000_000);
const GAS_MONEY_UNITS = 100_000_000n;

/** It changes with each block, so no token can list it beforehand; and a replay finds the same one. */
function freshAddress({ block }: Snapshot, role: string): Address {
  return slice(keccak256(concat([block.hash, toHex(role)])), 12);
}

/** The canary. It passes only if the node put the probe's code at `probe`, and applied the time and gas price. */
function canaryFor({ block }: Snapshot, probe: Address, time: number) {
  const step: Call = {
    to: probe,
    data: encodeFunctionData({ abi: probeAbi, functionName: "context" }),
    decode: () => null,
  };
  const expected = concat([toHex(time, { size: 32 }), toHex(block.gasPrice, { size: 32 })]);
  return { step, holdsIn: (results: Results) => results.get(step)?.data === expected };
}

/** No more than the trade needs, since a token can tell a simulation by an absurd balance. */
function fundsFor({ block }: Snapshot, steps: readonly Call[]): Hex {
  return toHex(steps.reduce((sum, { value = 0n }) => sum + value, GAS_MONEY_UNITS * block.gasPrice));
}

function resultsOf(steps: readonly Call[], results: readonly StepResult[]): Results {
  return new Map(steps.map((step, index) => [step, need(results[index] ?? malformed("node"))]));
}

/** `eth_simulateV1`: real transactions from a plain account, in two blocks. */
export function accountSimulator(chain: Snapshot): Simulator {
  const { number, seconds, gasPrice } = chain.block;
  const [trader, probe] = [freshAddress(chain, "account"), freshAddress(chain, "canary")];
  const blockOf = (steps: readonly Call[], blocksAhead: number, time: number) => ({
    blockOverrides: { number: toHex(number + blocksAhead), time: toHex(time) },
    calls: steps.map(({ to, data, value = 0n }) => {
      return { from: trader, to, data, value: toHex(value), gas: STEP_GAS, gasPrice: toHex(gasPrice) };
    }),
  });
  return {
    method: "eth_simulateV1",
    trader,
    async run(first, second, when) {
      const later = seconds + 1 + (when === "soon" ? COOLDOWN.seconds : SECONDS_A_DAY);
      const canary = canaryFor(chain, probe, later);
      const stateOverrides = { [trader]: { balance: fundsFor(chain, first) }, [probe]: { code: probeCode } };
      const blockStateCalls = [
        { ...blockOf(first, 1, seconds + 1), stateOverrides },
        blockOf([...second, canary.step], 1 + COOLDOWN.blocks, later),
      ];
      const blocks = await ifSupported(chain.rpc.request("eth_simulateV1", [{ blockStateCalls }, chain.tag]));
      if (blocks === null) return null;
      // A node may add empty blocks between the two.
      const calls = need(Array.isArray(blocks) ? blocks : malformed("node")).flatMap(
        (block) => member(block, "calls") ?? [],
      );
      const results = resultsOf([...first, ...second, canary.step], calls.map(simulatedResult));
      return canary.holdsIn(results) ? results : null;
    },
  };
}

function simulatedResult(result: unknown): StepResult {
  const success = member(result, "status") === "0x1";
  const errorData = member(member(result, "error"), "data");
  const data = hexOf(member(result, "returnData") ?? "0x");
  return {
    success,
    data: data === "0x" && typeof errorData === "string" ? (orNull(() => hexOf(errorData)) ?? data) : data,
  };
}

/** One `eth_call` to the probe contract. All its calls share one block, so a day later both trades are made then. */
export function probeSimulator(chain: Snapshot): Simulator {
  const { seconds, gasPrice } = chain.block;
  const [from, trader] = [freshAddress(chain, "sender"), freshAddress(chain, "probe")];
  return {
    method: "probe",
    trader,
    async run(first, second, when) {
      const time = when === "soon" ? seconds : seconds + SECONDS_A_DAY;
      const canary = canaryFor(chain, trader, time);
      const steps = [...first, ...second, canary.step];
      const args = [steps.map(({ to, data, value = 0n }) => ({ to, value, data }))] as const;
      const data = encodeFunctionData({ abi: probeAbi, functionName: "run", args });
      const params = [
        { from, to: trader, data, gas: PROBE_GAS, gasPrice: toHex(gasPrice) },
        chain.tag,
        { [from]: { balance: fundsFor(chain, []) }, [trader]: { balance: fundsFor(chain, first), code: probeCode } },
        ...(when === "soon" ? [] : [{ time: toHex(time) }]),
      ];
      const reply = await ifSupported(chain.rpc.request("eth_call", params));
      if (reply === null || reply === "0x") return null;
      const outcomes = orNull(() => decodeFunctionResult({ abi: probeAbi, functionName: "run", data: hexOf(reply) }));
      const results = resultsOf(steps, outcomes ?? []);
      return canary.holdsIn(results) ? results : null;
    },
  };
}
