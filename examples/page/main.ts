/// <reference lib="dom" />

import { addRow, readForm, resetForm } from "./form.ts";
import type { Answer, Reply, Request } from "./messages.ts";
import { addProfile, barChart, byId, columnCard, element, table } from "./views.ts";

const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const picker = byId<HTMLInputElement>("file"), progress = byId<HTMLProgressElement>("progress");
let isSample = false;

function say(id: string, text: string): void {
  // A screen reader speaks again at every change.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function send(request: Request): void {
  say("error", "");
  worker.postMessage(request);
}

function open(file?: File): void {
  isSample = file === undefined;
  say("warnings", "");
  send({ kind: "open", file });
}

function showActivity(words: string, busy: boolean, share?: number): void {
  say("status", words);
  if (!busy && document.activeElement === byId("cancel")) byId("choose").focus();
  progress.hidden = byId("cancel").hidden = !busy;
  if (share === undefined) progress.removeAttribute("value");
  else progress.value = share;
}

function showAnswer(answer: Answer): void {
  const { rowCount, cells, chart, engine, milliseconds, code } = answer;
  const part = rowCount > cells.length ? `, the first ${cells.length} shown` : "";
  say("summary", `${rowCount.toLocaleString("en")} row${rowCount === 1 ? "" : "s"}${part}`);
  say("ran", `Ran on ${engine} in ${Math.ceil(milliseconds).toLocaleString("en")} ms`);
  say("code", code);
  byId("chart").replaceChildren(
    ...chart ? [element("figcaption", {}, chart.title), barChart(chart.bars)] : [],
  );
  byId("table").replaceChildren(table(answer));
  byId("result").hidden = false;
}

function download(file: File): void {
  const href = URL.createObjectURL(file);
  element("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

worker.onerror = ({ message }) => say("error", `Cannot run Lacuna in this browser: ${message}`);
worker.onmessage = ({ data: reply }: MessageEvent<Reply>): void => {
  switch (reply.kind) {
    case "progress":
      return showActivity(reply.doing, true, reply.share);
    case "idle":
      return showActivity(reply.cancelled ? "Cancelled" : "Ready", false);
    case "warning":
      return byId("warnings").append(`${reply.message}\n`);
    case "error":
      return say("error", reply.message);
    case "opened":
      say("name", reply.title);
      byId("columns").replaceChildren(...reply.fields.map(columnCard));
      byId("result").hidden = true;
      document.querySelector("main")!.hidden = false;
      resetForm(reply.fields);
      if (isSample) (["key", "measure"] as const).forEach(addRow);
      return send({ kind: "ask", question: readForm() });
    case "profile":
      return addProfile(byId("columns").children[reply.index], reply.profile);
    case "answer":
      return showAnswer(reply.answer);
    case "saved":
      return download(reply.file);
  }
};

byId("choose").onclick = () => picker.click();
byId("sample").onclick = () => open();
picker.onchange = () => {
  if (picker.files?.[0]) open(picker.files[0]);
  // The same file can then be chosen again.
  picker.value = "";
};
document.ondragover = document.ondragleave = document.ondrop = (event: DragEvent) => {
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop" && event.dataTransfer?.files[0]) open(event.dataTransfer.files[0]);
};
byId("cancel").onclick = () => send({ kind: "cancel" });
document.onkeydown = ({ key }) => {
  if (key === "Escape" && !progress.hidden) send({ kind: "cancel" });
};
byId("question").onsubmit = (event) => {
  event.preventDefault();
  send({ kind: "ask", question: readForm() });
};
byId("save-csv").onclick = () => send({ kind: "save", format: "csv" });
byId("save-parquet").onclick = () => send({ kind: "save", format: "parquet" });
byId("copy").onclick = () =>
  navigator.clipboard.writeText(byId("code").textContent!).then(
    () => say("status", "Copied"),
    ({ message }) => say("error", `Cannot copy: ${message}`),
  );
