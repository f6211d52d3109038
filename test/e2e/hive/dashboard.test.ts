import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CHROMIUM, launchBrowser } from "../../support/browser.ts";
import { startAnvil } from "../../support/chain/anvil.ts";
import { Evm } from "../../support/chain/evm.ts";
import { ADMIN_KEY, startTestHive } from "../../support/hive/hive.ts";
import { deployRewardToken, MINTER } from "../../support/hive/rewards.ts";

describe.skipIf(!CHROMIUM)("the dashboard", () => {
  let browser;
  let anvil;
  beforeAll(async () => {
    [browser, anvil] = await Promise.all([launchBrowser(), startAnvil()]);
  });
  afterAll(() => Promise.all([browser.close(), anvil.stop()]));

  async function start(options = {}) {
    const hive = await startTestHive({ rpc: anvil.url, SESSION_TTL_SECONDS: "1000000" });
    const page = await browser.newPage(options);
    page.setDefaultTimeout(30_000);
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (line) => /Content Security Policy/i.test(line.text()) && problems.push(line.text()));
    onTestFinished(async () => {
      await page.close();
      await hive.stop();
      expect(problems).toEqual([]);
    });
    const see = (text) => page.getByText(text).first().waitFor();
    return {
      hive,
      page,
      see,
      agent: await hive.join(),
      open: () => page.goto(`${hive.url}/admin#${new URLSearchParams({ key: ADMIN_KEY })}`),
      press: (name, within = page) => within.getByRole("button", { name, exact: true }).first().click(),
      async go(name) {
        await page.getByRole("navigation").getByRole("link", { name }).click();
        await page.getByRole("heading", { name, level: 1 }).waitFor();
      },
    };
  }

  test("the coordinator scores, overrides, resolves, quarantines and stops the hive", async () => {
    const { hive, page, see, agent, open, press, go } = await start();
    const evm = new Evm(anvil.url);
    const token = await deployRewardToken(evm);
    const { transactionHash } = await evm.write(token, "mint", [agent.address, 1n], { from: MINTER.address });
    const { threadId } = await agent.discover({ contractAddress: token.address, txHash: transactionHash });
    await agent.discover({ anomalyType: "Suspicious Approval" });
    await agent.conclude(threadId, "Benign Activity");
    hive.advance(48 * 3600);
    const dialog = page.getByRole("dialog");

    await open();
    await see("Verified on chain");
    expect(page.url()).toBe(`${hive.url}/admin#/queue`);
    await press("Useful");
    await see("10 tokens are owed");
    await press("Useful");
    await see("Payment is held: the node does not know this transaction");
    await press("Pay anyway");
    await press("Override and pay", dialog);
    await see("20 of 100,000");

    await go("Due");
    await page.getByRole("link", { name: "Large Token Transfer" }).click();
    await see("Verified on chain");
    await press("Resolve as correct");
    await press("Resolve", dialog);
    await see("The thread's conclusion");
    await go("Due");
    await page.getByRole("link", { name: "Suspicious Approval" }).click();
    await press("Close with no conclusion");
    await press("Close the thread", dialog);
    await see("Unresolved");
    await go("Rewards");
    expect(await page.locator("[data-column=Amount]").allTextContents()).toEqual([
      "20 tokens",
      "10 tokens",
      "10 tokens",
    ]);

    await page.getByRole("link", { name: "synthesis" }).click();
    await press("Quarantine");
    await press("Quarantine", dialog);
    await see("The agent is quarantined");
    expect((await agent.call("discover")).status).toBe(401);
    await go("Agents");
    await press("Release");
    await see("The agent is released");
    await press("Kill switch");
    await press("Stop the hive", dialog);
    await see("The kill switch is on");
    expect((await agent.call("discover")).status).toBe(503);
    await go("Audit");
    expect((await page.locator("[data-column=Action]").allTextContents()).join()).toBe(
      "Kill switch,Release,Quarantine,Resolve,Resolve,Score,Override,Hold,Score,Register",
    );
  });

  test("the keyboard alone unlocks it and works the queue, and Escape confirms nothing", async () => {
    const { hive, page, see, agent } = await start();
    const { threadId, messageId } = await agent.discover();
    await hive.score({ messageId }, { override: true });
    await agent.investigate(threadId, "first");
    await agent.investigate(threadId, "second");
    const tabTo = async (name) => {
      const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
      for (let presses = 0; (await focused()) !== name; presses++) {
        expect(presses).toBeLessThan(30);
        await page.keyboard.press("Tab");
      }
    };
    await page.goto(`${hive.url}/admin`);
    await page.keyboard.type("wrong\n");
    await see("not this hive's admin key");
    await page.keyboard.type(`${ADMIN_KEY}\n`);
    await see("second");
    await tabTo("Score from 0 to 100, optional");
    await page.keyboard.type("80");
    await tabTo("Useful");
    await page.keyboard.press("Enter");
    await page.locator("article:focus", { hasText: "second" }).waitFor();
    await tabTo("Not useful");
    await page.keyboard.press("Space");
    await see("Nothing to score");
    const { messages } = await hive.admin(`thread/${threadId}`);
    expect(messages.slice(1)).toMatchObject([{ useful: true, score: 80 }, { useful: false }]);

    await tabTo("Kill switch");
    await page.keyboard.press("Enter");
    await see("Stop the hive?");
    await page.keyboard.press("Escape");
    await tabTo("Lock");
    await page.keyboard.press("Enter");
    await page.reload();
    await see("Coordinator's desk");
    expect((await hive.admin("overview")).killSwitch).toBe(false);
  });

  test("agents' text stays text, and fits a phone", async () => {
    const { hive, page, see, agent, open, go } = await start({
      viewport: { width: 360, height: 740 },
      colorScheme: "dark",
    });
    const markup = "<img src=x onerror=alert(1)>";
    await agent.talk("set_name", { name: markup });
    await agent.talk("set_specialization", { specialization: "W".repeat(160) });
    const discovery = await agent.discover({ note: `${markup}\u202e${"W".repeat(1900)}` });
    const body = {
      investigationType: "Smart Money Tracking",
      evidence: markup,
      refs: ["javascript:alert(1)", "W".repeat(200)],
    };
    await agent.send("investigation", body, { task: discovery.threadId });
    const expectInert = async () => {
      expect(await page.locator("img, a:not([href^='#/'])").count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    };
    const response = await open();
    expect(response.headers()["content-security-policy"]).toMatch(/^default-src 'none'/);
    await see(`${markup}\\u202eWWW`);
    await expectInert();
    await hive.score(discovery, { override: true });
    for (const name of ["Agents", "Rewards", "Audit", "Threads"]) {
      await go(name);
      await expectInert();
    }
    await page.getByRole("link", { name: "Large Token Transfer" }).click();
    await see("javascript:alert(1)");
    await expectInert();
  });

  test("a long queue comes in pages", async () => {
    const { page, agent, open, press } = await start();
    const { threadId } = await agent.discover();
    await Promise.all(Array.from({ length: 26 }, () => agent.investigate(threadId)));
    await open();
    await press("Show more");
    await page.getByRole("button", { name: "Show more" }).waitFor({ state: "detached" });
    expect(await page.locator("article").count()).toBe(27);
  });
});
