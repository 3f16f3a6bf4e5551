// Starting the page, and the keys that work anywhere in it.

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "/" && event.target !== $("#search")) {
    event.preventDefault();
    $("#search").focus();
    $("#search").select();
  }
  if (event.key === "Escape" && event.target.closest("#reader")) {
    showPane("browse");
    ($("#list [aria-current]") ?? $("#search")).focus();
  }
  // Only the panes scroll. From anywhere else, the browser's own paging goes to the reader.
  const isPaging = event.key === "PageDown" || event.key === "PageUp";
  if (isPaging && !event.target.closest("#list, #reader")) focusOn($("#reader"));
}

addEventListener("keydown", handleKey);
startTheme();
startGraph();
startGraphInput();
startReader();
startList();
startNavigation();
