import { useState } from "preact/hooks";
import type { Design, Inquiry, Method, Sought } from "../engine/messages";
import { useReply } from "../engine/useReply";
import { Select, TextField } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { WorkStatus } from "../ui/status";

const AIMS = [
  ["until", "This first holds"],
  ["least", "This is least"],
  ["greatest", "This is greatest"],
] as const;

interface Props {
  design: Design;
  method: Method;
  param: string;
  /** The values to try unless others are typed. */
  range: string;
  onFound: (value: string) => void;
  onClose: () => void;
}

export function FindDialog({ design, method, param, range, onFound, onClose }: Props) {
  const [values, setValues] = useState("");
  const [aim, setAim] = useState<Sought>("until");
  const [question, setQuestion] = useState("");
  const [inquiry, setInquiry] = useState<Inquiry>();
  const work = useReply("inquire", inquiry);
  const example = aim === "until" ? "mean(result) <= 1/2" : "mean(result)";
  const found = work.reply?.found;
  return (
    <Dialog title={`Find the value of ${param} where…`} onClose={onClose}>
      <form
        class="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          setInquiry({
            design,
            method,
            about: { find: [param, values || range, aim, question || example] },
          });
        }}
      >
        <Select label="Where" value={aim} options={AIMS} onChange={setAim} />
        <TextField label="Question" value={question} example={example} onChange={setQuestion} />
        <TextField label="Among" value={values} example={range} onChange={setValues} />
        <button class="primary">Search</button>
      </form>
      <WorkStatus work={work} />
      {work.reply && <pre aria-label="Reply">{work.reply.text}</pre>}
      {found && <button onClick={() => onFound(found)}>Use it</button>}
    </Dialog>
  );
}
