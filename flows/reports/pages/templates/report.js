"use strict";
// Users' words enter the page through textContent alone.
const byId = (id) => document.getElementById(id);
const { products, others, unlisted, photos } = JSON.parse(byId("held").textContent);
const [search, tally, found, more] = ["search", "tally", "found", "more"].map(byId);
const PAGE = 20;
const LINK = "#product=";
const SEARCH = "#search=";
const BEGINNING = 400;
const DAY = 24 * 60 * 60 * 1000;
let waiting = [];

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// A report is a file, and may be opened long after the last night that wrote it.
function warnIfStale() {
  const health = byId("health-verdict");
  if (Date.now() < Date.parse(health.dataset.overdueAt)) return;
  const days = Math.floor((Date.now() - Date.parse(health.dataset.asOf)) / DAY);
  byId("age").textContent = counted(days, "day");
  byId("stale").hidden = false;
  health.hidden = health.classList.contains("good");
}

// A script without spaces has no word's end nearby.
function inWholeWords(start) {
  return `${start.replace(/\s+\S{0,40}$/, "").replace(/[\ud800-\udbff]$/, "")}…`;
}

function written(text) {
  if (text.length <= 1.3 * BEGINNING) return element("p", "written", text);
  const [node, summary] = [element("details", "long"), element("summary", "")];
  summary.append(element("span", "written beginning", inWholeWords(text.slice(0, BEGINNING).replace(/\s+/g, " "))));
  node.append(summary, element("p", "written", text));
  return node;
}

function alertOf({ kind, name, remark, quotes }) {
  const node = byId("blank-alert").content.firstElementChild.cloneNode(true);
  const filled = (line, texts) => {
    texts.forEach((text, place) => (line.children[place].textContent = text));
    return line;
  };
  const [heading, quoted] = node.children;
  node.classList.add(kind);
  node.replaceChildren(filled(heading, [name, remark]), ...quotes.map((texts) => filled(quoted.cloneNode(true), texts)));
  return node;
}

function card([id, place, rating, date, votes, incentivized, title, text, isCut, reason, rewarded, flags, clearing, pictures]) {
  const facts = [`Place ${place}`];
  if (rating !== null) facts.push(`${rating} of 5 stars`);
  if (date) facts.push(date);
  if (incentivized) facts.push("Incentivized review");
  if (votes) facts.push(counted(votes, "helpful vote"));
  const node = element("article", flags.length ? "card flagged" : "card");
  node.append(element("p", "faint", [...facts, `review ${id}`].join(" · ")));
  if (title) node.append(element("b", "written", title));
  node.append(written(isCut ? inWholeWords(text) : (text ?? "")));
  if (isCut) node.append(element("p", "faint cut", "The rest had no room in this file. To read it, run: premise page PRODUCT_ID --out page.html"));
  if (pictures.length) node.append(thumbnails(pictures));
  if (reason) node.append(element("p", "why", `Why here: ${reason}`));
  if (rewarded) node.append(element("p", "faint rewarded", `Its score rewards ${rewarded}`));
  for (const [flag, evidence] of flags) {
    const line = element("p", "flag");
    line.append(element("b", "", `Flagged as ${flag.replaceAll("_", " ")}.`), ` ${evidence}`);
    node.append(line);
  }
  if (clearing) node.append(element("p", "faint", "If the flag is wrong:"), element("code", "command", clearing));
  return node;
}

function thumbnails(pictures) {
  const node = element("div", "thumbnails");
  const held = pictures.filter((number) => number !== null);
  node.append(...held.map((number) => Object.assign(new Image(), { src: photos[number], alt: "The reviewer's photo" })));
  const lacking = pictures.length - held.length;
  if (lacking) node.append(element("span", "faint", `${counted(lacking, "photo")} not shown here`));
  return node;
}

function entry({ product, reviews }, isOpen) {
  const node = element("details");
  const summary = element("summary", "", product.title ?? product.id);
  summary.append(element("span", "faint", ` · ${product.id} · ${reviews.length} of ${counted(product.count, "review")}`));
  if (product.alerts.length) summary.append(" ", element("span", "mark", counted(product.alerts.length, "alert")));
  const link = Object.assign(element("a", "faint", "Link to this product"), { href: LINK + encodeURIComponent(product.id) });
  node.append(summary, link);
  const fill = () => node.append(...product.alerts.map(alertOf), ...reviews.map(card));
  if (isOpen) fill();
  else node.addEventListener("toggle", fill, { once: true });
  node.open = isOpen;
  return node;
}

function showMore(isOpen) {
  found.append(...waiting.splice(0, PAGE).map((match) => entry(match, isOpen || match.isExact === true)));
  more.hidden = waiting.length === 0;
}

// `absent` holds the id and title of each matching product that has no review in this file.
function show(matches, absent) {
  const notes = [counted(matches.length, "product")];
  if (absent.length) {
    const named = absent.slice(0, 3).map(([id, title]) => (title ? `${title} (${id})` : id));
    if (absent.length > 3) named.push(`${absent.length - 3} more`);
    notes.push(`In the catalogue, but with no review in this file: ${named.join(", ")}. Run: premise page PRODUCT_ID`);
  } else if (!matches.length) {
    notes.push(unlisted ? `${counted(unlisted, "product")} had no room in this file, so it may still exist` : "No product has that id or title, and no review in this file has those words");
  }
  waiting = matches;
  tally.textContent = notes.join(". ");
  found.replaceChildren();
  showMore(matches.length <= 3);
}

// Without case, accents and quotes.
function plain(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f"'`‘’‚“”„«»]/g, "").toLowerCase();
}

const plainTexts = new Map();
function plainTextOf(review) {
  const [id, , , , , , title, text] = review;
  if (!plainTexts.has(review)) plainTexts.set(review, plain(`${id} ${title ?? ""} ${text ?? ""}`));
  return plainTexts.get(review);
}

// Every word must be in the product's id or title, or else in the review. An exact id comes first, then names.
function find() {
  const wanted = plain(search.value).trim();
  const words = wanted.split(/\s+/).filter(Boolean);
  const lackedBy = (id, title) => words.filter((word) => !plain(`${id} ${title ?? ""}`).includes(word));
  const [exact, byReviewId, named, rest] = [[], [], [], []];
  for (const product of products) {
    const left = lackedBy(product.id, product.title);
    const withId = product.reviews.filter(([id]) => wanted && plain(id) === wanted);
    const reviews = product.reviews.filter((review) => left.every((word) => plainTextOf(review).includes(word)));
    if (wanted && plain(product.id) === wanted) exact.push({ product, reviews, isExact: true });
    else if (withId.length) byReviewId.push({ product, reviews: withId });
    else if (reviews.length) (left.length ? rest : named).push({ product, reviews });
  }
  const absent = wanted ? others.filter(([id, title]) => !lackedBy(id, title).length) : [];
  absent.sort(([first], [second]) => (plain(second) === wanted) - (plain(first) === wanted));
  show([...exact, ...byReviewId, ...named, ...rest], absent);
}

function findProduct(id) {
  const matches = products.filter((product) => product.id === id).map((product) => ({ product, reviews: product.reviews }));
  show(matches, others.filter(([other]) => other === id));
  found.querySelector("summary")?.focus({ preventScroll: true });
}

// The address names the product or the search, so that Back, reload and a link in an e-mail all land on its reviews.
function followAddress() {
  const isProduct = location.hash.startsWith(LINK);
  if (!isProduct && !location.hash.startsWith(SEARCH)) return false;
  search.value = new URLSearchParams(location.hash.slice(1)).get(isProduct ? "product" : "search");
  if (isProduct) findProduct(search.value);
  else find();
  search.scrollIntoView();
  return true;
}

function keepSearch() {
  history.replaceState(null, "", search.value ? `#${new URLSearchParams({ search: search.value })}` : "#reviews");
}

warnIfStale();
search.addEventListener("input", find);
search.addEventListener("input", keepSearch);
more.addEventListener("click", () => showMore(false));
addEventListener("hashchange", followAddress);
// A link to the product that the address names already changes nothing, and must still lead there.
addEventListener("click", (event) => event.target.hash === location.hash && followAddress());
if (followAddress()) history.scrollRestoration = "manual";
else find();
