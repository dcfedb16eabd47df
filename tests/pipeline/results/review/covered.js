// Whether a plate covers another, or an arrow passes behind a third name.
() => {
  const boxes = [...document.querySelectorAll(".tag, .arrow-label")].map((e) => e.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right - 3 && b.left < a.right - 3 && a.top < b.bottom - 3 && b.top < a.bottom - 3;
  const plates = boxes.some((a, at) => boxes.slice(at + 1).some((b) => meet(a, b)));
  const origin = document.querySelector("#overlay").getBoundingClientRect();
  const behind = [...document.querySelectorAll(".arrow")].some(({ dataset, firstChild: shaft }) =>
    [...document.querySelectorAll(".tag")].some((tag) => {
      if ([dataset.from, dataset.to].includes(tag.dataset.player)) return false;
      const box = tag.getBoundingClientRect();
      return Array.from({ length: 100 }, (_, at) => shaft.getPointAtLength((at * shaft.getTotalLength()) / 99))
        .map(({ x, y }) => [x + origin.left, y + origin.top])
        .some(([x, y]) => x > box.left && x < box.right && y > box.top && y < box.bottom);
    }));
  return plates || behind;
}
