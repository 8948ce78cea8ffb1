import type { MarkedToken, Token, Tokens } from "marked";
import { h, type ComponentChildren } from "preact";
import { linkTo } from "../saving/link";
import { targetOf, type Chapter } from "./chapters";
import { modelsIn } from "./models";

/** Markdown as elements. It leaves out HTML, which the manual has only as comments. */
export function Markdown({ tokens, chapter }: { tokens: Token[]; chapter: Chapter }) {
  const all = (tokens: Token[]) => (tokens as MarkedToken[]).map(one);
  const row = (tag: "th" | "td", cells: Tokens.TableCell[]) => (
    <tr>{cells.map(({ align, tokens }) => h(tag, { class: align ?? "" }, all(tokens)))}</tr>
  );
  const one = (token: MarkedToken): ComponentChildren => {
    switch (token.type) {
      case "heading":
        return h(`h${token.depth + 1}`, {}, all(token.tokens));
      case "paragraph":
        return <p>{all(token.tokens)}</p>;
      case "blockquote":
      case "strong":
      case "em":
      case "del":
        return h(token.type, {}, all(token.tokens));
      case "br":
      case "hr":
        return h(token.type, {});
      case "list":
        return h(token.ordered ? "ol" : "ul", {}, all(token.items));
      case "list_item":
        return <li>{all(token.tokens)}</li>;
      case "text":
        return token.tokens ? all(token.tokens) : token.text;
      case "escape":
        return token.text;
      case "codespan":
        return <code>{token.text}</code>;
      case "code":
        return <Code {...token} />;
      case "link": {
        const href = targetOf(token.href, chapter);
        return href ? <a href={href}>{all(token.tokens)}</a> : all(token.tokens);
      }
      case "image":
        return <img src={targetOf(token.href, chapter)} alt={token.text} loading="lazy" />;
      case "table":
        return (
          <div class="wide" tabIndex={0}>
            <table>
              <thead>{row("th", token.header)}</thead>
              <tbody>{token.rows.map((cells) => row("td", cells))}</tbody>
            </table>
          </div>
        );
      default:
        return null;
    }
  };
  return <>{all(tokens)}</>;
}

function Code({ lang, text }: Tokens.Code) {
  const sheets = modelsIn(lang, text);
  return (
    <figure class={lang}>
      <pre class="wide" tabIndex={0}>
        <code>{text}</code>
      </pre>
      {sheets.length > 0 && (
        <figcaption class="toolbar">
          {sheets.map((sheet, index) => (
            <a key={index} class="button" href={linkTo("models", sheet)}>
              Open {sheets.length > 1 && sheet.designs.map(({ name }) => name).join(", ")} in the
              playground
            </a>
          ))}
        </figcaption>
      )}
    </figure>
  );
}
