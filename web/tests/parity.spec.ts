// The page's JSON against the command line's.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Page } from "@playwright/test";
import { downloaded, expect, openModel, test } from "./page";

const binary =
  process.env.ODDSMITH ?? resolve("..", process.env.CARGO_TARGET_DIR ?? "target", "debug/oddsmith");
const examples = readdirSync("../examples", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".odds"))
  .map((path) => `../examples/${path}`);

async function compare(page: Page, path: string, flags: string[], method: object) {
  const wanted = execFileSync(binary, ["run", path, "--format", "json", ...flags], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: "pipe",
  });
  const { model } = JSON.parse(wanted) as { model: string };
  await openModel(page, readFileSync(path, "utf8"), method, model);
  await expect(page.getByLabel("Name of the design")).toHaveValue(model);
  expect
    .soft((await downloaded(page, "Download JSON")) === wanted, `${path} ${flags.join(" ")}`)
    .toBe(true);
}

test("every example gives the binary's JSON", async ({ page }) => {
  test.slow();
  expect(examples.length).toBeGreaterThan(30);
  for (const path of examples) await compare(page, path, [], {});
});

const SAMPLE = examples.filter(
  (path) =>
    /bag_of_mice|craps|duel|poker_hands|ability_scores|monty/.test(path) &&
    !path.includes("choices"),
);

test("so do floats", async ({ page }) => {
  for (const path of SAMPLE) await compare(page, path, ["--float"], { mode: "float" });
});

test("so does a seeded simulation", async ({ page }) => {
  expect(SAMPLE.length).toBeGreaterThan(3);
  for (const path of SAMPLE) {
    await compare(page, path, ["--simulate", "20000", "--seed", "7"], {
      mode: "simulate",
      plays: 20000,
      seed: 7,
    });
  }
});
