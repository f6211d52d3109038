import { afterAll } from "vitest";
import { killStragglers } from "./runtimes.ts";

// A test worker is ended by a signal, so it never runs its exit handlers.
afterAll(killStragglers);
