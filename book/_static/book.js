// Small mends to how the pages behave.
document.addEventListener("DOMContentLoaded", () => {
  // A fold mistakes a click on anything inside its title for one on the fold used last.
  for (const part of document.querySelectorAll(".dropdown > .admonition-title > *")) {
    part.addEventListener("click", (event) => {
      event.stopPropagation();
      if (!event.target.closest("a")) part.parentElement.click();
    });
  }

  // A browser may break a line between a formula and the stop after it.
  for (const formula of document.querySelectorAll("span.math")) {
    const stop = formula.nextSibling?.data?.match(/^[.,;:)?]+/);
    if (!stop) continue;
    const both = Object.assign(document.createElement("span"), { className: "unbroken" });
    formula.nextSibling.deleteData(0, stop[0].length);
    formula.replaceWith(both);
    both.append(formula, stop[0]);
  }

  // Or after the hyphens of an option.
  for (const word of document.querySelectorAll("code span.pre")) {
    word.classList.toggle("unbroken", word.textContent.startsWith("-"));
  }

  // Wrapping would jumble printed columns.
  for (const printed of document.querySelectorAll(".cell_output pre")) {
    printed.classList.toggle("columns", /\S {3,}\S/.test(printed.textContent));
  }

  // On a phone, a tap enlarges a plot and another undoes that.
  for (const plot of document.querySelectorAll("figure.companion img")) {
    const toggle = () => plot.classList.toggle("enlarged");
    plot.tabIndex = 0;
    plot.addEventListener("click", toggle);
    plot.addEventListener("keydown", (event) => event.key === "Enter" && toggle());
  }
});
