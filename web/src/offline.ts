/** Lets the first answer have the network and the processor to itself. */
const DELAY_MS = 3000;

let asked = false;

/** Has the browser fetch and keep the whole site. Browsers allow that over HTTPS and on loopback. */
export function keepForOffline() {
  if (asked || import.meta.env.DEV || !("serviceWorker" in navigator)) return;
  asked = true;
  // Where it is refused, the page still works online.
  setTimeout(() => void navigator.serviceWorker.register("sw.js").catch(() => undefined), DELAY_MS);
}
