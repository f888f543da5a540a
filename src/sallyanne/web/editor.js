
// The playground: the page above, drawn anew from each reply of the server.
let shown = null; // The text and rules that were read, their reading, and the questions so far.
let latest = 0;
const past = []; // What was shown before each correction, or was lost to another story.

function say(text, isError = false) {
  byId("status").textContent = text;
  byId("status").className = isError ? "error" : "";
}

async function post(body) {
  const headers = { "Content-Type": "application/json" };
  if (byId("token").value) headers.Authorization = `Bearer ${byId("token").value}`;
  const reply = await fetch("v1/view", { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server did not answer. Check that it is still running.");
  });
  if (reply.status === 401) byId("locked").hidden = false;
  const json = await reply.json();
  if (!reply.ok) throw new Error(json.error.message);
  return json;
}

// A reading is sent in place of its text, which keeps the corrections and spares the reader.
async function load({ text, rules, reading, questions, isCorrected }) {
  const mine = ++latest;
  say("Reading…");
  const slow = setTimeout(() => mine === latest && say("Still reading. The first story in prose fetches the reader, once."), 4000);
  document.body.setAttribute("aria-busy", "true");
  try {
    const reply = await post({ story: reading ? JSON.stringify(reading) : text, rules: rules === given.presets[0] ? null : rules, questions });
    if (mine !== latest) return false;
    shown = { text, rules, reading: reply.reading, questions, isCorrected };
    say("");
    draw(reply.timeline);
    return true;
  } catch (error) {
    if (mine === latest) say(error.message, true);
    return false;
  } finally {
    clearTimeout(slow);
    if (mine === latest) document.body.removeAttribute("aria-busy");
  }
}

function draw(timeline) {
  document.body.classList.remove("blank");
  show(timeline);
  if (asked && !byId("words").value) byId("words").value = asked.text;
  byId("suggested").replaceChildren();
  for (const text of timeline.suggested.filter((text) => text !== asked?.text).slice(0, 4)) {
    const button = add(byId("suggested"), "button", text);
    button.onclick = () => (byId("words").value = text); // And then it submits the form.
  }
  byId("download").disabled = false;
}

function remember(before) {
  past.push(before);
  byId("undo").disabled = false;
}

async function submit() {
  const [text, rules, before] = [byId("text").value, byId("rules").value, shown];
  let question = byId("words").value.trim();
  if (!text.trim()) return say("Type a story first, or pick an example.", true);
  const isSame = before?.text === text && before.rules === rules;
  // A question that we filled in belongs to the story that it was for.
  if (!isSame && !before?.questions.length && question === asked?.text) question = byId("words").value = "";
  const earlier = isSame ? before.questions.filter((each) => each !== question && !(asked?.error && each === asked.text)) : [];
  const questions = question ? [...earlier, question].slice(-4) : [];
  const [reading, isCorrected] = isSame ? [before.reading, before.isCorrected] : [];
  if (!(await load({ text, rules, reading, questions, isCorrected }))) return;
  if (!isSame && before?.isCorrected) {
    remember(before);
    say("The story was read anew, without your corrections. Undo brings them back.");
  }
  if (matchMedia("(max-width: 860px)").matches && question) byId("asking").scrollIntoView();
}

async function correct(line, person) {
  if (document.body.hasAttribute("aria-busy")) return;
  if (shown.text !== byId("text").value) return say("The story has been changed. Press Ask to read it first.", true);
  const [before, name, top] = [shown, data.people[person], byId("scroll").scrollTop];
  const reading = structuredClone(before.reading);
  const row = reading.lines[line - 1];
  if (data.remarks[line]?.startsWith("↑")) return say(`Line ${line} only says who perceived an earlier line. Correct that one.`, true);
  const had = row.witnesses.includes(name);
  row.witnesses = had ? row.witnesses.filter((each) => each !== name) : [...row.witnesses, name];
  if (!(await load({ ...before, reading, questions: before.questions.length || !asked ? before.questions : [asked.text] }))) return;
  if (shown.reading.lines[line - 1].witnesses.includes(name) === had) {
    await load(before);
    say(had ? `${name} speaks or acts in line ${line}, and so cannot miss it. Reword the line.` : `Line ${line} tells of nothing to witness. Reword it.`, true);
  } else {
    shown.isCorrected = true;
    remember(before);
    say(`${name} now ${had ? "misses" : "witnesses"} line ${line}.`);
  }
  byId("scroll").scrollTop = top;
  rows[line - 1].cells[data.people.indexOf(name) + 2]?.firstChild.focus({ preventScroll: true });
}

function undo() {
  const before = past.pop();
  [byId("text").value, byId("rules").value, byId("words").value, byId("example").value] = [before.text, before.rules, "", ""];
  byId("undo").disabled = !past.length;
  load(before);
}

function download() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(shown.reading, null, 1)], { type: "application/json" }));
  link.download = "reading.json";
  link.click();
  URL.revokeObjectURL(link.href);
}

function pick() {
  if (!byId("example").value) return;
  const text = byId("text").value;
  const isOwn = text.trim() && !Object.values(given.examples).includes(text);
  if (isOwn && !(text === shown?.text && shown.isCorrected)) remember({ text, rules: byId("rules").value, questions: [] });
  [byId("text").value, byId("words").value] = [given.examples[byId("example").value], ""];
  submit();
}

onDot = correct;
document.body.classList.add("playground", "blank");
for (const name of Object.keys(given.examples)) add(byId("example"), "option", name);
for (const name of given.presets) add(byId("rules"), "option", name);
byId("editor").onsubmit = (event) => {
  event.preventDefault();
  submit();
};
byId("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
};
byId("text").oninput = () => (byId("example").value = "");
byId("example").onchange = pick;
byId("rules").onchange = submit;
byId("undo").onclick = undo;
byId("download").onclick = download;
if (!byId("text").value && "sally-anne" in given.examples) {
  byId("example").value = "sally-anne"; // The patterns read it, so nothing is fetched unasked.
  pick();
}
