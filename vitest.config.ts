import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: "test/support/each-file.ts",
    globalSetup: "test/support/global-setup.ts",
    // Limits against a hang, not measures of speed: those are in test/bench.
    testTimeout: 120_000,
    hookTimeout: 240_000,
    maxWorkers: 2,
  },
});
