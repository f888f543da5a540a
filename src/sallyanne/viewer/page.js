"use strict";
// The story's own words only ever reach the page as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const slider = byId("time");
const MARKS = { w: ["●", "witnessed"], s: ["◆", "watched in secret"], m: ["○", "missed it unnoticed"], "-": ["", ""] };
const HUES = 6;
const rows = [];
let asked = null;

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
  table.classList.toggle("crowded", data.people.length > 6);
  table.style.setProperty("--least", `${14 + 1.5 * data.people.length + (data.questions[0]?.model ? 18 : 0)}rem`);
  const head = add(add(table, "thead"), "tr");
  heading(head, "#", "col", "number");
  heading(head, "Story", "col");
  for (const name of data.people) heading(head, name, "col", "lane").title = name;
  const body = document.createElement("tbody");
  const unread = new Set(data.unread);
  const rooms = data.people.map(() => -1);
  const next = data.people.map(() => 0);
  data.lines.forEach((text, index) => {
    const row = add(body, "tr");
    add(row, "td", index + 1, "number");
    const words = heading(row, text, "row");
    if (unread.has(index + 1)) add(words, "span", "? unread", "tag");
    data.people.forEach((name, person) => {
      const before = rooms[person];
      if (data.places[person][next[person]] === index + 1) {
        rooms[person] = data.places[person][next[person] + 1];
        next[person] += 2;
      }
      drawLane(row, name, data.marks[index][person], rooms[person], before);
    });
    row.onclick = () => travel(index + 1, false);
    rows.push(row);
  });
  table.appendChild(body);
}

function drawLane(row, name, mark, room, before) {
  const [sign, meaning] = MARKS[mark];
  const cell = add(row, "td", sign, room < 0 ? "lane" : `lane hue${room % HUES}`);
  const place = room < 0 ? "away" : data.rooms[room] || "here";
  cell.title = `${name}: ${place}${meaning && `, ${meaning}`}`;
  if (room !== before) {
    add(cell, "small", room < 0 ? "leaves" : place);
    if (room >= 0) cell.classList.add("enters");
  }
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
  byId("beliefs-title").textContent = data.facts.length ? `Beliefs ${now ? `after line ${now}` : "at the start"}` : "Nothing here has a place or a state to believe in";
  document.querySelector(".now")?.classList.remove("now");
  const row = rows[now - 1];
  row?.classList.add("now");
  if (row && scrolls) centre(row, 4);
  drawBeliefs();
}

function markRow(line, className, text) {
  const row = rows[line - 1];
  row.classList.add(className);
  add(row.cells[1], "span", text, "tag passing");
}

function drawModel(model, box) {
  add(box, "p", model.error ? `${model.name}: ${model.error}` : `${model.name} answers: ${model.answer ?? "doesn't know"}`);
  for (const warning of model.warnings ?? []) add(box, "p", warning, "aside");
  for (const [title, shares] of Object.entries(model.columns ?? {})) {
    heading(byId("story").rows[0], title, "col", "meter passing");
    rows.forEach((row, index) => {
      const cell = add(row, "td", shares[index]?.toFixed(2) ?? "", "meter passing");
      cell.style.setProperty("--share", `${100 * (shares[index] ?? 0)}%`);
    });
  }
}

function ask() {
  asked = data.questions[byId("question").value] ?? null;
  for (const element of document.querySelectorAll(".passing")) element.remove();
  for (const element of document.querySelectorAll(".rests, .missed, .asked")) element.classList.remove("rests", "missed", "asked");
  const box = byId("answer");
  box.replaceChildren();
  if (!asked) return travel(rows.length);
  add(box, "strong", asked.answer ?? (asked.error ? "Could not read this" : "Doesn't know"));
  add(box, "p", asked.why ?? asked.error ?? "");
  for (const warning of (asked.warnings ?? []).slice(0, 3)) add(box, "p", warning, "aside");
  if (asked.model) drawModel(asked.model, box);
  for (const line of asked.missed) markRow(line, "missed", "✗ missed");
  if (asked.line) markRow(asked.line, "rests", "◀ the answer rests on this");
  for (const person of asked.chain ?? []) byId("story").rows[0].cells[person + 2].classList.add("asked");
  if (Number.isInteger(asked.fact)) byId("fact").value = asked.fact;
  travel(asked.line ?? rows.length);
}

function start() {
  drawStory();
  slider.max = rows.length;
  data.facts.forEach((fact, index) => (add(byId("fact"), "option", fact.title).value = index));
  data.questions.forEach((question, index) => (add(byId("question"), "option", question.text).value = index));
  add(byId("question"), "option", "None").value = -1;
  const { people, facts } = data.left_out;
  const omitted = people || facts ? ` Not shown: the ${people} least active people and ${facts} least moved things.` : "";
  byId("notes").textContent = `Rules: ${data.rules}.${omitted}`;
  slider.oninput = () => travel(slider.value);
  byId("earlier").onclick = () => travel(+slider.value - 1);
  byId("later").onclick = () => travel(+slider.value + 1);
  byId("question").onchange = ask;
  byId("fact").onchange = drawBeliefs;
  byId("scroll").onkeydown = (event) => {
    const line = { ArrowUp: +slider.value - 1, ArrowDown: +slider.value + 1, Home: 0, End: rows.length }[event.key];
    if (line === undefined) return;
    event.preventDefault();
    travel(line);
  };
  ask();
  travel(rows.length, false); // The page opens on how things end. Choosing a question goes back.
}

start();
