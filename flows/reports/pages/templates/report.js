"use strict";
// Users' words enter the page through textContent alone.
const products = JSON.parse(document.getElementById("products").textContent);
const [search, tally, found, more] = ["search", "tally", "found", "more"].map((id) => document.getElementById(id));
const PAGE = 20;
let waiting = [];

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
}

function card([id, place, rank, score, rating, votes, title, text, why]) {
  const facts = [`Place ${place}`, `rank ${rank} by its score of ${score}`];
  if (rating !== null) facts.push(`${rating} of 5 stars`);
  if (votes !== null) facts.push(`${votes} ${votes === 1 ? "vote" : "votes"}`);
  const node = element("div", "card");
  node.append(element("p", "faint", [...facts, `id ${id}`].join(" · ")));
  if (title) node.append(element("b", "written", title));
  node.append(element("p", "written", text));
  if (why) node.append(element("p", "faint why", `Why: ${why}`));
  return node;
}

function entry({ product, reviews }, isOpen) {
  const node = element("details");
  const summary = element("summary", "", product.title ?? product.id);
  summary.append(element("span", "faint", ` · ${product.id} · ${reviews.length} of ${product.count} reviews`));
  node.append(summary);
  node.addEventListener("toggle", () => node.append(...reviews.map(card)), { once: true });
  node.open = isOpen;
  return node;
}

function showMore(isOpen) {
  found.append(...waiting.splice(0, PAGE).map((match) => entry(match, isOpen)));
  more.hidden = waiting.length === 0;
}

function show(matches) {
  waiting = matches;
  tally.textContent = `${matches.length} ${matches.length === 1 ? "product" : "products"}`;
  found.replaceChildren();
  showMore(matches.length <= 3);
}

// Every word must be in the product's id or title, or else in the review. Products that match by name come first.
function find() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const [named, others] = [[], []];
  for (const product of products) {
    const name = `${product.id} ${product.title ?? ""}`.toLowerCase();
    const left = words.filter((word) => !name.includes(word));
    const reviews = product.reviews.filter(([id, , , , , , title, text]) =>
      left.every((word) => `${id} ${title ?? ""} ${text ?? ""}`.toLowerCase().includes(word)),
    );
    if (reviews.length) (left.length ? others : named).push({ product, reviews });
  }
  show([...named, ...others]);
}

search.addEventListener("input", find);
more.addEventListener("click", () => showMore(false));
for (const link of document.querySelectorAll("[data-product]")) {
  link.addEventListener("click", () => {
    search.value = link.dataset.product;
    show(products.filter(({ id }) => id === search.value).map((product) => ({ product, reviews: product.reviews })));
  });
}
find();
