import { messageOf } from "../../../core/base/errors.ts";
import type { Evidence } from "../../../core/hive/evidence.ts";
import { button, el, fill } from "../../web/kit/dom.ts";
import { hex } from "../../web/kit/parts.ts";
import { get } from "./api.ts";

const VERDICTS = {
  verified: ["good", "Verified on chain"],
  mismatch: ["bad", "Contradicted by the chain"],
  unverified: ["warn", "Unverified"],
} as const;

/** The evidence gate's answer for a thread. The node is asked only once the panel comes into view. */
export function evidencePanel(threadId: string): HTMLElement {
  const text = el("p", "Checking the chain…");
  const panel = el("div.notice.evidence", text, button("plain", "Check again", check));
  async function check() {
    const { status, reason, proofs } = await get<Evidence>(`verify/${threadId}`).catch(
      (error): Evidence => ({ status: "unverified", reason: messageOf(error).replace(/\.$/, ""), proofs: [] }),
    );
    const [tone, verdict] = VERDICTS[status];
    const [proof] = proofs;
    // Any contract can emit a log that names another, so that much deserves a second look.
    panel.className = `notice evidence ${proof?.relation === "argument" ? "warn" : tone}`;
    fill(text, el("strong", verdict), `: ${reason}. `, proof && proof.relation !== "contract" && hex(proof.address));
  }
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    void check();
  });
  observer.observe(panel);
  return panel;
}
