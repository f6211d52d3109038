import { spawnSync } from "node:child_process";
import { BASE_ENV } from "../support/runtimes.ts";

/** Runs a command with its output discarded, and gives its CPU seconds and peak memory. It needs GNU or BSD `time`. */
export function usageOf(command) {
  const { stderr, error } = spawnSync(
    "/usr/bin/time",
    ["-p", process.platform === "darwin" ? "-l" : "-v", ...command],
    {
      env: BASE_ENV,
      stdio: ["ignore", "ignore", "pipe"],
      encoding: "utf8",
    },
  );
  if (error) throw new Error("this benchmark needs /usr/bin/time", { cause: error });
  const figure = (pattern) => Number(pattern.exec(stderr)?.[1]);
  return {
    cpuSeconds: figure(/^\s*user\D+([\d.]+)/im) + figure(/^\s*sys\D+([\d.]+)/im),
    peakMegabytes: figure(/resident set size \(kbytes\): (\d+)/) / 1024 || figure(/(\d+) +maximum resident/) / 2 ** 20,
  };
}
