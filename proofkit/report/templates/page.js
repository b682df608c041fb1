"use strict";
// The page is whole without this. It adds a search, buttons to copy, and keys.
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);

const search = document.getElementById("search");
const [field, found] = search.children;
let named;
search.hidden = false;
field.addEventListener("input", () => {
  named ??= all("[data-name]").map((item) => [item.dataset.name.toLowerCase(), item]);
  const wanted = field.value.toLowerCase().trim();
  const words = wanted.split(/\s+/);
  const rank = ([name]) => (name + " ").replace(",", " ").startsWith(wanted + " ") ? 0 : name.includes(wanted) ? 1 : 2;
  const hits = named.filter(([name]) => words.every((word) => name.includes(word)));
  const links = hits.sort((a, b) => rank(a) - rank(b)).slice(0, 12)
    .map(([, item]) => made("a", {href: "#" + item.id, textContent: item.dataset.name}));
  const rest = hits.length - links.length;
  const note = made("p", {textContent: rest ? `and ${rest} more` : "Nothing has that name."});
  found.replaceChildren(...(wanted ? [...links, ...(rest || !hits.length ? [note] : [])] : []));
});
search.addEventListener("keydown", (event) => {
  const stops = [field, ...found.querySelectorAll("a")];
  const move = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (move) stops[stops.indexOf(event.target) + move]?.focus();
  else if (event.key === "Enter" && event.target === field) stops[1]?.click();
  else if (event.key === "Escape") field.focus(), found.replaceChildren();
  else return;
  event.preventDefault();
});
addEventListener("click", (event) => event.target === field || setTimeout(() => found.replaceChildren()));

for (const command of document.getElementsByClassName("command")) {
  const button = made("button", {type: "button", textContent: "Copy"});
  command.after(button);
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(command);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  });
}

let covered = [];
function arrive() {
  const target = document.getElementById(location.hash.slice(1));
  const enlarged = target?.id === "tree";
  // Focus must not wander to what the enlarged tree covers.
  for (const other of covered) other.inert = false;
  covered = enlarged ? all("nav, main > :not(#dependencies), :has(> #tree) > :not(#tree)") : [];
  for (const other of covered) other.inert = true;
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  (enlarged ? $("#tree .close") : target)?.focus({preventScroll: true});
}
addEventListener("hashchange", arrive);
arrive();

addEventListener("keydown", (event) => {
  const step = event.target.closest?.("details.step[open]");
  if (event.key === "/" && event.target !== field) field.focus(), event.preventDefault();
  else if (event.key === "Escape" && location.hash === "#tree") location.replace("#enlarge");
  else if (event.key === "Escape" && step) step.open = false, step.querySelector("summary").focus();
});

// Paper does not scroll, so a formula that is too wide for it is set smaller.
addEventListener("beforeprint", () => {
  document.body.classList.add("whole");
  const sizes = all("math").map((math) => [math, math.getBoundingClientRect().width / parseFloat(getComputedStyle(math).fontSize)]);
  for (const [math, ems] of sizes) if (ems > 20) math.style.setProperty("--ems", ems);
});
