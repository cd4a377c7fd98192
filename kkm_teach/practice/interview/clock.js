// The browser counts down by itself, so the clock keeps running while the kernel is busy.
function render({ model, el }) {
  el.setAttribute("role", "timer");
  el.style.cssText = "font: bold 1.4em monospace; color: var(--jp-content-font-color1)";
  let ends;
  const tick = () => {
    const left = Math.ceil((ends - performance.now()) / 1000), size = Math.abs(left);
    const time = `${Math.floor(size / 60)}:${String(size % 60).padStart(2, "0")}`;
    el.textContent = model.get("countdown").seconds ? `${time} ${left < 0 ? "over" : "left"}` : "";
  };
  const restart = () => {
    ends = performance.now() + 1000 * (model.get("countdown").seconds ?? 0);
    tick();
  };
  model.on("change:countdown", restart);
  restart();
  const timer = setInterval(tick, 250);
  return () => clearInterval(timer);
}
export default { render };
