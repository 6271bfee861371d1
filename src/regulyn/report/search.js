// Keeps the rows whose names hold every word typed. A word that is a whole name finds only that
// name, so that G1 does not bring up G10.
for (const box of document.querySelectorAll(".searchable")) {
  const input = box.querySelector("input");
  const rows = [...box.querySelector("tbody").rows].map((row) => ({
    row,
    names: [...row.cells].slice(0, box.dataset.keys).map((cell) => cell.textContent.toLowerCase()),
  }));
  const known = new Set(rows.flatMap(({ names }) => names));
  const fits = (name, word) => (known.has(word) ? name === word : name.includes(word));
  const search = () => {
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const { row, names } of rows) {
      row.hidden = !words.every((word) => names.some((name) => fits(name, word)));
    }
    const shown = rows.filter(({ row }) => !row.hidden).length;
    box.querySelector("output").value = `${shown} of ${rows.length} rows`;
  };
  input.addEventListener("input", search);
  search();
}
