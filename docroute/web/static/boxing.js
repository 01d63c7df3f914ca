// Drawing a box on a page, by pointer or by keys. A box is [x, y, width, height] in shares.

const LEAST_DRAG_PX = 8;
const STEP = 0.005;
const FIRST_BOX = [0.05, 0.03, 0.3, 0.1];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const within = (value, least, most) => Math.min(Math.max(value, least), most);

export function letBoxesBeDrawn(sheet, current, onMove, onEnd) {
  let start = null;
  let hasMoved = false;

  function pointOf(event) {
    const { x, y, width, height } = sheet.getBoundingClientRect();
    return [within((event.clientX - x) / width, 0, 1), within((event.clientY - y) / height, 0, 1)];
  }

  sheet.onpointerdown = (event) => {
    const isScrolling = event.pointerType === "touch" && document.activeElement !== sheet;
    if (event.button || isScrolling) return;
    [start, hasMoved] = [pointOf(event), false];
    sheet.setPointerCapture(event.pointerId);
  };
  sheet.onpointermove = (event) => {
    if (!start) return;
    const [x, y] = pointOf(event);
    const [width, height] = [Math.abs(x - start[0]), Math.abs(y - start[1])];
    if (Math.min(width * sheet.clientWidth, height * sheet.clientHeight) < LEAST_DRAG_PX) return;
    hasMoved = true;
    onMove([Math.min(x, start[0]), Math.min(y, start[1]), width, height]);
  };
  sheet.onlostpointercapture = (event) => {
    if (hasMoved) onEnd();
    if (hasMoved && event.pointerType === "touch") sheet.blur(); // so that the next swipe scrolls
    [start, hasMoved] = [null, false];
  };
  sheet.onkeydown = (event) => {
    if (!ARROWS[event.key] || event.altKey) return;
    event.preventDefault();
    const box = [...(current() ?? FIRST_BOX)];
    ARROWS[event.key].forEach((way, axis) => {
      const [side, other] = event.shiftKey ? [axis + 2, axis] : [axis, axis + 2];
      box[side] = within(box[side] + way * STEP, event.shiftKey ? STEP : 0, 1 - box[other]);
    });
    onMove(box);
  };
  sheet.onkeyup = (event) => ARROWS[event.key] && onEnd();
}
