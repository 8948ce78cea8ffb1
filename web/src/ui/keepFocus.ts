/**
 * When the focused control is removed or disabled, focuses what was around it, so that the keyboard
 * does not start again from the top. Focusing another control could make a double press trigger it.
 */
export function keepFocus() {
  let path: HTMLElement[] = [];
  const gone = (element: HTMLElement) => !element.isConnected || element.matches(":disabled");
  const restore = () => {
    const [focused] = path;
    if (!focused || !gone(focused)) return;
    if (document.activeElement !== document.body && document.activeElement !== focused) return;
    const around = path.find((element) => !gone(element));
    if (!around || around === document.body) return;
    if (!around.hasAttribute("tabindex")) around.tabIndex = -1;
    around.focus({ preventScroll: true });
  };
  addEventListener("focusin", (event) => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  new MutationObserver(restore).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["disabled"],
  });
}
