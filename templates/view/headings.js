// Links to the headings of a page. They are named as GitHub names them, so its links work here.

function slugOf(text) {
  const plain = text.normalize().trim().toLowerCase();
  return plain.replace(/[^\p{L}\p{M}\p{N} _-]/gu, "").replaceAll(" ", "-");
}

// Names each heading, and gives it a link to itself. A repeated name gets "-1", "-2" and so on.
function addHeadingLinks(id, headings) {
  const repeats = new Map();
  for (const heading of headings) {
    const base = slugOf(heading.textContent) || "section";
    let slug = base;
    while (repeats.has(slug)) {
      repeats.set(base, repeats.get(base) + 1);
      slug = `${base}-${repeats.get(base)}`;
    }
    repeats.set(slug, 0);
    heading.dataset.slug = slug;

    const link = element("a.anchor");
    link.href = addressOf(id, slug);
    link.setAttribute("aria-label", "Link to this heading");
    heading.append(link);
  }
}

// The heading that a link names: exactly, or else with the same letters and digits.
function headingNamed(name, page) {
  const headings = [...page.querySelectorAll("[data-slug]")];
  const exact = headings.find((heading) => heading.dataset.slug === slugOf(name));
  return exact ?? headings.find((heading) => lettersOf(heading.dataset.slug) === lettersOf(name));
}

function lettersOf(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}
