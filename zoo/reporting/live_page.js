// Ages go by the reader's clock, so that they stay true when nobody writes the page any more.
function age(minutes) {
  if (minutes < -15) return "dated in the future";
  if (minutes < 60) return `${Math.max(minutes, 0)} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min ago`;
  return `${Math.floor(minutes / 1440).toLocaleString("en")} days ago`;
}

function tick() {
  const now = Date.now();
  for (const each of document.querySelectorAll("[data-age]")) {
    each.textContent = age(Math.floor((now - Date.parse(each.dataset.age)) / 60000));
  }
  for (const each of document.querySelectorAll("[data-stale-from]")) {
    each.classList.toggle("stale", now >= Date.parse(each.dataset.staleFrom));
  }
}

tick();
setInterval(tick, 15000);
document.addEventListener("visibilitychange", tick);
