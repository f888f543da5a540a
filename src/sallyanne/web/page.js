"use strict";
// The story's own words only ever reach the page as text nodes.
const byId = (id) => document.getElementById(id);
const given = JSON.parse(byId("data").textContent);
const slider = byId("time");
const MARKS = { w: ["●", "witnessed"], p: ["◐", "had a part"], s: ["◆", "watched in secret"], m: ["○", "missed it unnoticed"], "-": ["", "missed it"] };
const [HUES, MOST_HEARD] = [6, 40];
let [data, rows, asked] = [null, [], null];
let onDot = null; // What a click on a lane does, given its line and person.

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  if (text !== "") element.textContent = text;
  if (className) element.className = className;
  return element;
}

function heading(row, text, scope, className) {
  const cell = add(row, "th", text, className);
  cell.scope = scope;
  return cell;
}

// A series is a line, the value from that line on, the next such line, and so on.
function valueAt(series = [], line, before) {
  let value = before;
  for (let at = 0; at < series.length && series[at] <= line; at += 2) value = series[at + 1];
  return value;
}

function drawStory() {
  const table = byId("story");
  table.replaceChildren();
  rows = [];
  table.classList.toggle("crowded", data.people.length > 6);
  table.style.setProperty("--least", `${14 + 1.5 * data.people.length + (data.questions[0]?.model ? 18 : 0)}rem`);
  const head = add(add(table, "thead"), "tr");
  heading(head, "#", "col", "number");
  heading(head, "Story", "col");
  for (const name of data.people) heading(head, name, "col", "lane").title = name;
  const body = document.createElement("tbody");
  const rooms = data.people.map(() => -1);
  const next = data.people.map(() => 0);
  data.lines.forEach((text, index) => {
    const row = add(body, "tr");
    add(row, "td", index + 1, "number");
    const words = heading(row, "", "row");
    add(words, "span", text, "words");
    if (data.remarks[index + 1]) add(words, "span", data.remarks[index + 1], "tag remark");
    const parts = data.parts[index + 1] ?? [];
    for (const { text, who } of parts.filter((part) => parts.some((other) => other.who.some((name) => !part.who.includes(name))))) {
      add(words, "span", `${who.length ? `Only ${who.join(", ")}` : "Nobody"}: “${text}”`, "part");
    }
    data.people.forEach((name, person) => {
      const before = rooms[person];
      if (data.places[person][next[person]] === index + 1) {
        rooms[person] = data.places[person][next[person] + 1];
        next[person] += 2;
      }
      drawLane(row, index + 1, person, rooms[person], before);
    });
    row.onclick = () => travel(index + 1, false);
    rows.push(row);
  });
  table.appendChild(body);
}

function drawLane(row, line, person, room, before) {
  const [sign, meaning] = MARKS[data.marks[line - 1][person]];
  const cell = add(row, "td", onDot ? "" : sign, room < 0 ? "lane" : `lane hue${room % HUES}`);
  const [place, part] = [room < 0 ? "away" : data.rooms[room] || "here", data.partly[line]?.[person]];
  cell.title = `${data.people[person]}, line ${line}: ${meaning}${part ? `: “${part}”` : ""}`;
  if (onDot) {
    const dot = add(cell, "button", sign, "dot");
    dot.setAttribute("aria-label", cell.title);
    dot.onclick = (event) => {
      event.stopPropagation();
      onDot(line, person);
    };
  }
  if (room !== before) {
    add(cell, "small", room < 0 ? "leaves" : place);
    if (room >= 0) cell.classList.add("enters");
  }
}

// The story as one person had it: without the lines that they missed, or the parts.
function drawPerspective() {
  const person = byId("eyes").value;
  byId("story").classList.toggle("partial", person !== "");
  rows.forEach((row, index) => {
    const isMissed = person !== "" && "-m".includes(data.marks[index][person]);
    row.classList.toggle("unseen", isMissed);
    row.querySelector(".words").textContent = isMissed ? "…" : data.partly[index + 1]?.[person] ?? data.lines[index];
  });
}

function belief(fact, chain) {
  return fact.values[valueAt(fact.beliefs[chain.join(".")], +slider.value, 0)];
}

function drawBelief(row, fact, chain) {
  const [value, real] = [belief(fact, chain), belief(fact, [])];
  const isFalse = value !== null && real !== null && value !== real;
  const misjudges = chain.length > 1 && value !== null && value !== belief(fact, chain.slice(1));
  const text = `${isFalse ? "✗ " : ""}${value ?? "?"}${misjudges ? " ≠" : ""}`;
  const cell = add(row, "td", text, isFalse ? "false" : value === null ? "none" : "");
  cell.title = value === null ? "no idea" : isFalse ? `${value}: false` : value;
  if (data.facts[asked?.fact] === fact && `${asked.chain}` === `${chain}`) cell.classList.add("chosen");
}

function drawBeliefs() {
  const [table, nested] = [byId("beliefs"), byId("nested")];
  const chosen = data.facts[byId("fact").value];
  table.replaceChildren();
  nested.replaceChildren();
  byId("of-facts").hidden = !chosen;
  if (!chosen) return;
  let head = add(add(table, "thead"), "tr");
  const facts = [chosen, ...data.facts.filter((fact) => fact !== chosen)];
  for (const title of ["Who", ...facts.map((fact) => fact.title)]) heading(head, title, "col");
  let body = add(table, "tbody");
  ["Reality", ...data.people].forEach((name, index) => {
    const row = add(body, "tr");
    heading(row, name, "row");
    for (const fact of facts) drawBelief(row, fact, index ? [index - 1] : []);
  });
  head = add(add(nested, "thead"), "tr");
  for (const title of ["Who", ...data.people.map((name) => `${name} believes`)]) heading(head, title, "col");
  body = add(nested, "tbody");
  data.people.forEach((name, first) => {
    const row = add(body, "tr");
    heading(row, `${name} thinks`, "row");
    data.people.forEach((_, second) => first === second ? add(row, "td", "–", "none") : drawBelief(row, chosen, [first, second]));
  });
}

// The topics that were asked about, and then the latest words that somebody missed.
function drawHeard() {
  const [table, now] = [byId("heard"), +slider.value];
  const topics = data.topics.map(({ title, since }) => [title, since.filter(([, line]) => line <= now).map(([name]) => name)]);
  const missed = data.turns.filter(({ line, who }) => line <= now && data.people.some((name) => !who.includes(name)));
  const shown = [...topics, ...missed.slice(-MOST_HEARD).map(({ line, speaker, text, who }) => [`${line}. ${speaker}: ${text}`, who])];
  byId("of-talk").hidden = !data.turns.length && !topics.length;
  table.replaceChildren();
  if (!shown.length) return add(table, "caption", "Nobody has missed a word so far.", "none");
  const head = add(add(table, "thead"), "tr");
  for (const title of ["What", "Known to", "Not to"]) heading(head, title, "col");
  const body = add(table, "tbody");
  for (const [title, who] of shown) {
    const [row, others] = [add(body, "tr"), data.people.filter((name) => !who.includes(name))];
    heading(row, title.length > 160 ? `${title.slice(0, 160)}…` : title, "row");
    add(row, "td", who.join(", ") || "nobody");
    add(row, "td", others.join(", ") || "–", others.length ? "false" : "none");
  }
}

function moment(line) {
  return line ? `after line ${line}` : "at the start";
}

// Rows get their true heights as they come into view, so it takes a few frames to settle.
function centre(row, frames) {
  const pane = byId("scroll");
  const offset = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  pane.scrollTop += offset - pane.clientHeight / 2;
  if (frames) requestAnimationFrame(() => centre(row, frames - 1));
}

function travel(line, scrolls = true) {
  slider.value = line;
  const now = +slider.value;
  const when = now ? `Line ${now} of ${rows.length}` : "Before line 1";
  byId("when").textContent = when;
  slider.setAttribute("aria-valuetext", now ? `${when}: ${data.lines[now - 1]}` : when);
  byId("beliefs-title").textContent = `Beliefs ${moment(now)}`;
  byId("nested-title").textContent = `What each thinks another believes ${moment(now)}`;
  byId("heard-title").textContent = `Who knows what ${moment(now)}`;
  const elsewhen = byId("elsewhen");
  if (elsewhen) elsewhen.textContent = asked.at === now ? "" : ` The tables show things ${moment(now)}.`;
  document.querySelector(".now")?.classList.remove("now");
  const row = rows[now - 1];
  row?.classList.add("now");
  if (row && scrolls) centre(row, byId("story").classList.contains("crowded") ? 4 : 0);
  drawBeliefs();
  drawHeard();
}

function markRow(line, className, text) {
  const row = rows[line - 1];
  row.classList.add(className);
  add(row.cells[1], "span", text, "tag passing");
}

function drawModel(model, box) {
  add(box, "p", model.error ? `${model.name}: ${model.error}` : `${model.name} answers: ${model.answer ?? "doesn't know"}`);
  for (const warning of model.warnings ?? []) add(box, "p", warning, "aside");
  if (model.columns) add(box, "p", "A gate is how far the network lets a line change its memory of that person or thing, from 0 to 1. Attention is how much of its answer it draws from each line.", "aside");
  for (const [title, shares] of Object.entries(model.columns ?? {})) {
    heading(byId("story").rows[0], title, "col", "meter passing");
    rows.forEach((row, index) => {
      const cell = add(row, "td", shares[index]?.toFixed(2) ?? "", "meter passing");
      cell.style.setProperty("--share", `${100 * (shares[index] ?? 0)}%`);
    });
  }
}

function drawAnswer(box) {
  add(box, "strong", asked.answer ?? (asked.error ? "Could not read this" : "Doesn't know"));
  if (!asked.error) add(box, "span", `confidence ${Math.round(100 * asked.confidence)}%`, "tag");
  add(box, "p", asked.why ?? asked.error ?? "");
  if (!asked.error) {
    const at = asked.at === null ? "the moment that the question names" : asked.at === rows.length ? "the end of the story" : `the moment ${moment(asked.at)}`;
    add(add(box, "p", `This answer is about ${at}.`, "aside"), "span").id = "elsewhen";
  }
  for (const warning of (asked.warnings ?? []).slice(0, 3)) add(box, "p", warning, "aside");
  if (asked.model) drawModel(asked.model, box);
}

function ask() {
  asked = data.questions[byId("question").value] ?? null;
  for (const element of document.querySelectorAll(".passing")) element.remove();
  for (const element of document.querySelectorAll(".rests, .missed, .asked")) element.classList.remove("rests", "missed", "asked");
  const box = byId("answer");
  box.replaceChildren();
  if (!asked) return travel(rows.length);
  drawAnswer(box);
  for (const line of asked.missed) markRow(line, "missed", "✗ missed");
  if (asked.line) markRow(asked.line, "rests", "◀ the answer rests on this");
  for (const person of asked.chain ?? []) byId("story").rows[0].cells[person + 2].classList.add("asked");
  if (Number.isInteger(asked.fact)) byId("fact").value = asked.fact;
  travel(asked.line ?? rows.length);
}

function offer(select, pairs) {
  select.replaceChildren();
  for (const [text, value] of pairs) add(select, "option", text).value = value;
}

function show(timeline) {
  const eyes = data?.people[byId("eyes").value];
  data = timeline;
  drawStory();
  slider.max = rows.length;
  byId("bands").hidden = !data.rooms.length;
  offer(byId("fact"), data.facts.map((fact, index) => [fact.title, index]));
  offer(byId("question"), [...data.questions.map((question, index) => [question.text, index]), ["None", -1]]);
  offer(byId("eyes"), [["it is told", ""], ...data.people.map((name, index) => [`${name} had it`, index])]);
  if (data.people.includes(eyes)) byId("eyes").value = data.people.indexOf(eyes);
  drawPerspective();
  const { people, facts } = data.left_out;
  const notes = data.warnings.filter((warning) => !data.questions[0]?.warnings?.slice(0, 3).includes(warning)).slice(0, 5);
  if (!data.facts.length && !data.turns.length) notes.unshift("Nothing here was found to have a place or a state to believe in.");
  if (people || facts) notes.push(`Not shown: the ${people} least active people and ${facts} least moved things.`);
  byId("notes").replaceChildren();
  for (const note of [...notes, `Rules: ${data.rules}.`]) add(byId("notes"), "p", note);
  ask();
  travel(asked?.at ?? rows.length, false); // It opens on the answer's moment. Choosing a question goes back.
}

slider.oninput = () => travel(slider.value);
byId("earlier").onclick = () => travel(+slider.value - 1);
byId("later").onclick = () => travel(+slider.value + 1);
byId("question").onchange = ask;
byId("fact").onchange = drawBeliefs;
byId("eyes").onchange = drawPerspective;
for (const button of document.querySelectorAll("nav button")) button.onclick = () => byId(button.dataset.to).scrollIntoView();
document.onkeydown = (event) => {
  const now = +slider.value;
  const line = { ArrowUp: now - 1, ArrowLeft: now - 1, ArrowDown: now + 1, ArrowRight: now + 1, Home: 0, End: rows.length }[event.key];
  const isTaken = event.altKey || event.ctrlKey || event.metaKey || event.target.closest("input, select, textarea, .wide");
  if (line === undefined || isTaken || !data) return;
  event.preventDefault();
  travel(line);
};
if (given.lines) show(given);
