// The page reads well without this. It adds the copy buttons, and keeps a live page current.
"use strict";

const refreshEvery = 5000;
document.documentElement.classList.add("scripted");

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("button.copy")) return;
  const code = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    target.textContent = "Copied";
  } catch {
    // Browsers offer the clipboard only over HTTPS and on localhost.
    getSelection().selectAllChildren(code);
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), 2000);
});

// show replaces only the parts that differ, and keeps the keyboard's place.
function show(content, fresh) {
  const stops = () => [...content.querySelectorAll("a, button, [tabindex]")];
  const focused = document.activeElement;
  const place = stops().indexOf(focused);
  const [old, next] = [[...content.children], [...fresh.children]];
  next.forEach((part, i) => {
    if (!old[i]) content.append(part);
    else if (!old[i].isEqualNode(part)) old[i].replaceWith(part);
  });
  old.slice(next.length).forEach((part) => part.remove());
  content.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
  if (place >= 0 && !focused.isConnected) {
    (stops().find((stop) => stop.href && stop.href === focused.href) ?? stops()[place])?.focus({ preventScroll: true });
  }
}

let current = new Date();

async function refresh() {
  const content = document.getElementById("content");
  const stale = document.getElementById("stale");
  if (!content.hasAttribute("data-live")) return;
  // A selection is someone about to copy.
  if (!document.hidden && getSelection().isCollapsed) {
    try {
      const answer = await fetch(location.origin + location.pathname + location.search, { signal: AbortSignal.timeout(20000) });
      if (!answer.ok) throw new Error(answer.statusText);
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      show(content, page.getElementById("content"));
      document.title = page.title;
      current = new Date();
      stale.textContent = "";
    } catch {
      stale.textContent = `unpend does not answer. This is how things stood at ${current.toLocaleTimeString()}.`;
    }
  }
  setTimeout(refresh, refreshEvery);
}

setTimeout(refresh, refreshEvery);
