import type { ComponentType } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { load, messageOf } from "./engine/client";
import icon from "./icon.svg";
import { keepForOffline } from "./offline";
import { DraftsDialog } from "./saving/DraftsDialog";
import { viewOf } from "./saving/link";
import { openDraft } from "./saving/useDraft";
import { ThemeButton } from "./ui/ThemeButton";
import { viewNamed, VIEWS, type View } from "./views";

export function App() {
  const { view: current, Component, failure } = useAddressedView();
  const [listing, setListing] = useState(false);
  return (
    <>
      <header class="masthead">
        <h1>
          <img src={icon} alt="" width={26} height={26} />
          oddsmith
        </h1>
        <nav aria-label="Views">
          {VIEWS.map((view) => (
            <a key={view.name} href={`#${view.name}`} aria-current={view === current && "page"}>
              {view.title}
            </a>
          ))}
        </nav>
        <span class="spacer" />
        <button onClick={() => setListing(true)}>Drafts</button>
        <ThemeButton />
      </header>
      <main>
        {Component && <Component />}
        {failure && (
          <div class="banner error" role="alert">
            <span>This part of the page did not load ({failure}).</span>
            <button onClick={() => location.reload()}>Reload</button>
          </div>
        )}
      </main>
      {listing && <DraftsDialog onClose={() => setListing(false)} />}
    </>
  );
}

interface Shown {
  view: View;
  Component?: ComponentType;
  failure?: string;
}

/** The view that the address names, once its code and its draft are ready. */
function useAddressedView(): Shown {
  const [shown, setShown] = useState<Shown>({ view: viewNamed(viewOf(location.hash)) });
  useLayoutEffect(() => {
    const follow = async () => {
      const view = viewNamed(viewOf(location.hash));
      document.title = `${view.title} · oddsmith`;
      setShown((shown) => (shown.view === view ? shown : { view }));
      // The engine loads meanwhile. The view reports it if that fails.
      Promise.resolve(view.part && load(view.part)).then(keepForOffline, () => undefined);
      const ready = await Promise.all([
        view.component(),
        view.kind && openDraft(view.kind, location.hash),
      ]).then(
        ([Component]) => ({ view, Component }),
        (error) => ({ view, failure: messageOf(error) }),
      );
      setShown((shown) => (shown.view === view ? ready : shown));
    };
    const onChange = () => void follow();
    onChange();
    addEventListener("hashchange", onChange);
    return () => removeEventListener("hashchange", onChange);
  }, []);
  return shown;
}
