// Making elements. Whatever a user wrote goes in as text, and never as markup.

// Text between two runs of backticks of one length.
const CODE_SPAN = /(?<!`)(`+)([^`].{0,999}?)(?<!`)\1(?!`)/gs;

function $(selector) {
  return document.querySelector(selector);
}

// An element from a name such as "p.lead". Children may be in arrays, and empty ones are left out.
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child) made.append(child);
  }
  return made;
}

function button(name, label, action) {
  const made = element(name, label);
  made.addEventListener("click", action);
  return made;
}

// The text as children for an element, with what is in backticks as code.
function withCode(text) {
  const children = [];
  let position = 0;
  for (const match of text.matchAll(CODE_SPAN)) {
    children.push(text.slice(position, match.index), element("code", match[2].trim()));
    position = match.index + match[0].length;
  }
  children.push(text.slice(position));
  return children;
}

// The text for a place that cannot show code, such as the window's title.
function withoutBackticks(text) {
  return text.replace(CODE_SPAN, "$2");
}

// For example "1 hold" or "1,200 holds".
function counted(number, noun) {
  if (number === 1) return `1 ${noun}`;
  return `${number.toLocaleString("en")} ${noun}s`;
}

// A titled section, or null if it would be empty.
function section(title, ...children) {
  const content = children.flat().filter(Boolean);
  if (!content.length) return null;
  return element("section", element("h2", title), content);
}

// The first few items, with a button for more. Null if there are none.
function someOf(items, render, most = 12) {
  if (!items.length) return null;
  const box = element(
    "div",
    items.slice(0, most).map((item) => render(item)),
  );
  const rest = items.slice(most);
  if (rest.length) box.append(moreButton(rest, render));
  return box;
}

function moreButton(items, render) {
  const more = button("button.more", `Show ${items.length.toLocaleString("en")} more`, () => {
    const hadFocus = document.activeElement === more;
    const box = someOf(items, render, 500);
    more.replaceWith(box);
    if (hadFocus) focusOn(box.querySelector("a[href]") ?? box);
  });
  return more;
}

// Moves the keyboard to any element, without scrolling.
function focusOn(target) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

// How far `target` is below the top of a scrolling box. Scrolling by this moves only that box,
// where scrollIntoView would also move a page that has ours in a frame.
function offsetWithin(box, target) {
  return target.getBoundingClientRect().top - box.getBoundingClientRect().top;
}
