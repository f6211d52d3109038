import { printable } from "../../../core/base/printable.ts";
import type { VerificationBoundary } from "../../../core/gates/boundary.ts";
import type { Verification } from "../../../core/receipt/checks.ts";
import { columns, paragraphs, type Style } from "../style.ts";
import { boundaryLines } from "./gates.ts";

export function verifyReport({ valid, checks, predicate }: Verification, style: Style): string {
  const marks = { passed: style.good("ok"), failed: style.bad("FAIL"), skipped: style.dim("--") };
  const shown = Object.entries(checks).filter(([, { status }]) => predicate !== null || status !== "skipped");
  const boundary = predicate?.result.verification_boundary as VerificationBoundary | undefined;
  return paragraphs([
    [style.bold(valid ? style.good("VALID") : style.bad("NOT VALID"))],
    columns(shown.map(([name, { status, message }]) => [marks[status], name, printable(message)])),
    boundary === undefined ? [] : boundaryLines(boundary),
  ]);
}
