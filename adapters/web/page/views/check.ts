import { messageOf } from "../../../../core/base/errors.ts";
import { type Instant, toInstant } from "../../../../core/base/instant.ts";
import { decodeText } from "../../../../core/base/text.ts";
import { checkPacket } from "../../../../core/check/check.ts";
import { explain } from "../../../../core/check/explain.ts";
import { formatResult } from "../../../../core/check/format.ts";
import { hostTime } from "../../../host/clock.ts";
import { button, type Child, el, withAttributes } from "../../kit/dom.ts";
import { empty, heading } from "../../kit/parts.ts";
import { EXAMPLES, exampleText, isExample, stamp, withClocksAt } from "../examples.ts";
import { fileBox } from "../file-box.ts";
import { decisionBanner, fieldSheet, outcomeOf } from "../packet-report.ts";
import { announce, disclosure, foreign, input, notice } from "../parts.ts";
import { patch } from "../patch.ts";
import { service } from "../service.ts";
import type { View } from "../view.ts";

export function checkView(): View & { open(packet: string): void } {
  const box = fileBox("Packet", "Paste a packet's JSON here, or drop its file.", 24, () => {
    for (const example of examples) example.ariaPressed = "false";
    refresh();
  });
  const clock = input({ placeholder: "Running: this device's time" });
  const report = el("div.stack");
  const json = el("pre");
  const jsonCard = el("div.card.slim", disclosure("The result as JSON", json));

  const examples = EXAMPLES.map((name) => {
    const example = button("chip", name, () => {
      box.write(exampleText(name, now()));
      example.ariaPressed = "true";
    });
    return example;
  });
  const freshen = button("plain", "Refresh the example's clocks", () =>
    box.write(withClocksAt(decodeText(box.read() ?? ""), now())),
  );
  const toggleClock = button("plain", "Freeze", () => {
    clock.value = isFixed() ? "" : stamp(hostTime());
    refresh();
  });
  clock.addEventListener("input", refresh);

  const isFixed = () => clock.value.trim() !== "";
  const now = () => (isFixed() ? toInstant(clock.value.trim(), "The clock") : hostTime());

  function refresh(): void {
    toggleClock.textContent = isFixed() ? "Let it run" : "Freeze";
    try {
      patch(report, ...decide(now()));
    } catch (error) {
      freshen.hidden = jsonCard.hidden = true;
      patch(report, notice("bad", "Nothing was checked.", `${messageOf(error)}.`));
      announce("Nothing was checked");
    }
  }

  function decide(time: Instant): Child[] {
    const packet = box.read();
    if (packet === undefined) {
      freshen.hidden = jsonCard.hidden = true;
      announce("");
      return [empty("No packet yet", "Paste one, drop its file, or pick an example.")];
    }
    const result = checkPacket(packet, time, service.policy);
    const explanation = explain(packet, result, time, service.policy.evidence);
    const { fields, hints } = explanation;
    announce(outcomeOf(result));
    patch(json, formatResult(result));
    jsonCard.hidden = false;
    freshen.hidden = !isExample(result, time);
    const isAboutOneField = (hint: string) => fields.some(({ field }) => hint.startsWith(`${field} `));
    const general = [
      ...(fields.length === 0 ? result.blocked_reasons : []),
      ...hints.filter((h) => !isAboutOneField(h)),
    ];
    return [
      decisionBanner(result, explanation),
      isFixed() &&
        notice("warn", "The clock is fixed.", `This is the decision at ${stamp(time)}, and may not hold now.`),
      general.length > 0 && el("div.card.stack.problems", ...general.map((text) => el("p", foreign(text)))),
      fields.length > 0 && fieldSheet(explanation),
    ];
  }

  box.write(exampleText("Sound", hostTime()));
  if (examples[0]) examples[0].ariaPressed = "true";

  const controls = el(
    "div.card.stack.controls",
    withAttributes(el("div.row.examples", ...examples), { role: "group", "aria-label": "Examples" }),
    box.element,
    el("div.row.bottom", el("label.grow", "Clock", clock), toggleClock),
    freshen,
  );
  return {
    title: "Check",
    element: el(
      "div",
      heading(
        "Check a packet",
        "The evidence about one token, held to the policy as you type. It never leaves your browser.",
      ),
      el("div.split", controls, el("div.stack", report, jsonCard)),
    ),
    refresh,
    tick: refresh,
    drop: box.open,
    open: box.write,
  };
}
