export function download(name: string, text: string) {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

/** Unlike `File.text`, a `FileReader` heeds a byte-order mark. */
export async function readText(file: File, mostMegabytes = 1): Promise<string> {
  if (file.size > mostMegabytes << 20) {
    throw new Error(`the page opens files of up to ${mostMegabytes} MB`);
  }
  const text = await read(file, "readAsText");
  if (text.includes("\uFFFD")) throw new Error("it is not UTF-8 text; save it as UTF-8");
  return text;
}

export async function readBytes(file: File, mostMegabytes = 32): Promise<Uint8Array> {
  if (file.size > mostMegabytes << 20) {
    throw new Error(`the page opens such files of up to ${mostMegabytes} MB`);
  }
  return new Uint8Array(await file.arrayBuffer());
}

/** A `data:` address, which is all that the page's policy lets a picture come from. */
export function readAddress(file: File): Promise<string> {
  return read(file, "readAsDataURL");
}

function read(file: File, how: "readAsText" | "readAsDataURL"): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error("it cannot be read"));
    reader[how](file);
  });
}
