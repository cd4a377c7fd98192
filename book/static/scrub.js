// With no kernel behind the page, a lab's slider steps through frames that were drawn beforehand.
addEventListener("DOMContentLoaded", () => {
  for (const lab of document.querySelectorAll("figure.lab")) {
    const frames = JSON.parse(lab.dataset.frames);
    const [slider, readout, image] = ["input", "output", "img"].map((s) => lab.querySelector(s));
    const description = image.alt;
    const preload = () => frames.forEach(([file]) => (new Image().src = file));
    for (const event of ["pointerenter", "focusin"]) lab.addEventListener(event, preload, { once: true });
    slider.addEventListener("input", () => {
      const [file, value, caption] = frames[slider.value];
      image.src = file;
      image.alt = `${description} ${caption}`;
      readout.textContent = value;
      slider.setAttribute("aria-valuetext", value);
    });
  }
});
