import { editor, expect, linkTo, openModel, test } from "./page";

const linkToModel = (text: string) => linkTo("models", { designs: [{ text }] });

test("no link ends in a character that autolinkers drop", () => {
  const links = Array.from({ length: 3000 }, (_, sides) => linkToModel(`d${sides}`));
  expect(links.filter((link) => !/[A-Za-z\d]$/.test(link))).toEqual([]);
});

test("a link opens with the punctuation of a sentence after it @main", async ({ page }) => {
  for (const [index, end] of [".", ").", ","].entries()) {
    await page.goto(linkToModel(`d${index + 2}`) + end);
    await expect(editor(page)).toHaveText(`d${index + 2}`);
  }
});

test("a link that unpacks to too much is refused", async ({ page }) => {
  await openModel(page, "d4");
  await expect(editor(page)).toHaveText("d4");
  await page.goto(linkToModel(" ".repeat(9 << 20)));
  await expect(page.getByRole("alert")).toContainText("more than the 8 MB");
  await expect(editor(page)).toHaveText("d4");
});
