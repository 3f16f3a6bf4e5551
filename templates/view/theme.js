// Light or dark: as the system has it, until the user chooses.

const THEME_KEY = "okf-view-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

// `theme` is "light" or "dark".
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  recolourGraph();
}

function switchTheme() {
  const systemTheme = prefersDark.matches ? "dark" : "light";
  const present = document.documentElement.dataset.theme ?? systemTheme;
  const theme = present === "dark" ? "light" : "dark";
  setTheme(theme);
  saveTheme(theme);
}

// Storage may be forbidden or full. A tab's name outlasts a reload too.
function saveTheme(theme) {
  try {
    localStorage.setItem(THEME_KEY, theme);
  } catch {
    if (!isFramed) window.name = `${THEME_KEY} ${theme}`;
  }
}

function savedTheme() {
  const [key, theme] = window.name.split(" ");
  if (key === THEME_KEY) return theme;
  try {
    return localStorage.getItem(THEME_KEY);
  } catch {
    return null;
  }
}

function startTheme() {
  const saved = savedTheme();
  if (saved === "light" || saved === "dark") setTheme(saved);
  prefersDark.addEventListener("change", recolourGraph);
  $("#theme").addEventListener("click", switchTheme);
}
