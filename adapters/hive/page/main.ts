import { messageOf } from "../../../core/base/errors.ts";
import { byId, type Child, fill, focus, toast } from "../../web/kit/dom.ts";
import { empty } from "../../web/kit/parts.ts";
import { adminKey, events, get } from "./api.ts";
import { buildFrame } from "./frame.ts";
import type { Overview } from "./parts.ts";
import { agents } from "./screens/agents.ts";
import { audit } from "./screens/audit.ts";
import { queue } from "./screens/queue.ts";
import { rewards } from "./screens/rewards.ts";
import type { Screen } from "./screens/screen.ts";
import { thread } from "./screens/thread.ts";
import { due, threads } from "./screens/threads.ts";

const SCREENS = new Map<string, Screen>(Object.entries({ queue, due, threads, thread, agents, rewards, audit }));
const POLL_MS = 15_000;

const keyInput = byId("key") as HTMLInputElement;
const updateFrame = buildFrame(
  () => draw(),
  () => lock(),
);
/** Counts drawings, so that a slow answer cannot paint over a later screen. */
let drawings = 0;

function route() {
  const [, name = "", argument] = location.hash.split("/");
  return { name: SCREENS.has(name) ? name : "queue", argument };
}

async function loadOverview(): Promise<Overview> {
  const overview = await get<Overview>("overview");
  const { name } = route();
  updateFrame(overview, name === "thread" ? "threads" : name);
  return overview;
}

async function draw(focusId?: string): Promise<void> {
  takeKeyFromLink();
  if (adminKey.get() === null) return lock();
  const drawing = ++drawings;
  const { name, argument } = route();
  let content: Child[];
  try {
    content = await (SCREENS.get(name) ?? queue)({ overview: await loadOverview(), argument, redraw: draw });
  } catch (error) {
    content = [empty("This could not be shown", messageOf(error))];
  }
  if (drawing !== drawings) return;
  showDesk(true);
  fill(byId("screen"), ...content);
  const title = document.querySelector("main h1");
  document.title = title === null ? "Signal Hive" : `${title.textContent} · Signal Hive`;
  focus((focusId && document.getElementById(focusId)) || title);
  if (focusId === undefined) scrollTo(0, 0);
}

/** The hive prints a link with the key after the `#`, which a browser sends to no server. */
function takeKeyFromLink(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key === null) return;
  adminKey.set(key);
  history.replaceState(null, "", "#/queue");
}

function showDesk(isShown: boolean): void {
  for (const id of ["desk", "state", "controls"]) byId(id).hidden = !isShown;
  byId("unlock").hidden = isShown;
}

function lock(reason = ""): void {
  drawings++;
  adminKey.forget();
  showDesk(false);
  fill(byId("screen"));
  byId("unlock-error").textContent = reason;
  byId("unlock-error").hidden = reason === "";
  keyInput.focus();
}

function refreshCounts(): void {
  if (adminKey.get() !== null && !document.hidden) loadOverview().catch((error) => toast(messageOf(error)));
}

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  adminKey.set(keyInput.value.trim());
  keyInput.value = "";
  void draw();
});
events.addEventListener("locked", () => lock("That is not this hive's admin key."));
events.addEventListener("changed", refreshCounts);
addEventListener("hashchange", () => void draw());
setInterval(refreshCounts, POLL_MS);
void draw();
