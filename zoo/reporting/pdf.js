// Turns one of the report's SVG figures into a vector PDF of the same size, when a reader asks.
// Drawing every figure as PDF beforehand would double the time and size of each report.
// It knows only what matplotlib writes: groups, paths, markers, clips, text and images.

const PDF_FONT = "Helvetica, Arial, sans-serif";
const PATH_OPERATORS = { M: "m", L: "l", C: "c", z: "h" };
const LINE_CAPS = { butt: 0, round: 1, square: 2 };
const LINE_JOINS = { miter: 0, round: 1, bevel: 2 };
const TEXT_ANCHORS = { start: 0, middle: 0.5, end: 1 };
const FIRST_STYLE = { fill: "rgb(0, 0, 0)", stroke: "none", "stroke-linejoin": "round" };
// The letters of PDF's standard font, by their code.
const LETTERS = new TextDecoder("windows-1252").decode(Uint8Array.from(Array(256).keys()));
const PIXELS_PER_POINT = 8; // for text in other letters, which becomes a picture

const fixed = (...numbers) => numbers.map((number) => +number.toFixed(4)).join(" ");
const colour = (rgb) => fixed(...rgb.match(/\d+/g).map((level) => level / 255));
const addressOf = (node) => node.getAttribute("xlink:href");

async function pdfOf(source) {
  const svg = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  const { width, height } = svg.viewBox.baseVal; // in points
  const page = new PdfPage(width, height);
  await drawNode(page, svg, FIRST_STYLE);
  return page.file();
}

async function drawNode(page, node, inherited) {
  const draw = DRAWERS[node.localName];
  if (!draw) return;
  const own = [...node.style].map((name) => [name, node.style.getPropertyValue(name)]);
  const style = { ...inherited, ...Object.fromEntries(own) };
  page.write("q");
  const clip = node.getAttribute("clip-path")?.match(/#([^)]+)/)[1];
  if (clip) page.write(outline(node.ownerDocument.getElementById(clip).firstElementChild), "W n");
  const matrix = node.transform.baseVal.consolidate()?.matrix;
  if (matrix) page.write(fixed(matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f), "cm");
  await draw(page, node, style);
  page.write("Q");
}

async function drawChildren(page, node, style) {
  for (const child of node.children) await drawNode(page, child, style);
}

function drawMarker(page, node, style) {
  page.write(fixed(1, 0, 0, 1, ...attributes(node, "x", "y")), "cm");
  return drawNode(page, node.ownerDocument.getElementById(addressOf(node).slice(1)), style);
}

function drawPath(page, node, style) {
  const [fills, strokes] = [style.fill !== "none", style.stroke !== "none"];
  if (!node.getAttribute("d") || !(fills || strokes)) return;
  const opacity = (part) => (style.opacity ?? 1) * (style[`${part}-opacity`] ?? 1);
  page.setOpacity(opacity("fill"), opacity("stroke"));
  if (fills) page.write(colour(style.fill), "rg");
  if (strokes) {
    page.write(colour(style.stroke), "RG", parseFloat(style["stroke-width"] ?? 1), "w");
    page.write(LINE_CAPS[style["stroke-linecap"] ?? "butt"], "J");
    page.write(LINE_JOINS[style["stroke-linejoin"]], "j");
  }
  page.write(outline(node), fills && strokes ? "B" : fills ? "f" : "S");
}

async function drawText(page, node, style) {
  const text = node.textContent.replaceAll("\u2212", "\u2013"); // the font has no minus sign
  const size = parseFloat(style["font-size"]);
  const pen = document.createElement("canvas").getContext("2d");
  const font = (pen.font = `${size * PIXELS_PER_POINT}px ${PDF_FONT}`);
  const width = pen.measureText(text).width / PIXELS_PER_POINT;
  const [anchor, y] = attributes(node, "x", "y");
  const x = anchor - width * TEXT_ANCHORS[style["text-anchor"] ?? "start"];
  const codes = [...text].map((letter) => LETTERS.indexOf(letter));
  if (!codes.includes(-1)) {
    const hex = codes.map((code) => code.toString(16).padStart(2, "0")).join("");
    page.write(colour(style.fill), "rg BT /Text", size, "Tf");
    page.write(fixed(1, 0, 0, -1, x, y), `Tm <${hex}> Tj ET`);
    return;
  }
  pen.canvas.width = Math.ceil(width * PIXELS_PER_POINT) || 1;
  pen.canvas.height = 1.5 * size * PIXELS_PER_POINT;
  Object.assign(pen, { font, fillStyle: style.fill });
  pen.fillText(text, 0, size * PIXELS_PER_POINT);
  await page.paint(pen, x, y - size, width, 1.5 * size);
}

async function drawImage(page, node) {
  const image = Object.assign(new Image(), { src: addressOf(node) });
  await image.decode();
  const size = { width: image.naturalWidth, height: image.naturalHeight };
  const pen = Object.assign(document.createElement("canvas"), size).getContext("2d");
  pen.drawImage(image, 0, 0);
  await page.paint(pen, ...attributes(node, "x", "y", "width", "height"));
}

const DRAWERS = {
  svg: drawChildren,
  g: drawChildren,
  use: drawMarker,
  path: drawPath,
  text: drawText,
  image: drawImage,
};

function attributes(node, ...names) {
  return names.map((name) => Number(node.getAttribute(name)));
}

function outline(shape) {
  if (shape.localName === "rect") {
    return `${fixed(...attributes(shape, "x", "y", "width", "height"))} re`;
  }
  const segments = shape.getAttribute("d").matchAll(/([MLCz])([^MLCz]*)/g);
  return [...segments].map(([, kind, points]) => `${points} ${PATH_OPERATORS[kind]}`).join("\n");
}

// A file of one page, with its origin at the top left as in SVG.
class PdfPage {
  constructor(width, height) {
    this.size = fixed(width, height);
    this.commands = [`1 0 0 -1 0 ${fixed(height)} cm`];
    this.objects = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>", null];
    this.opacities = new Set();
    this.images = [];
  }

  write(...words) {
    this.commands.push(words.join(" "));
  }

  setOpacity(fill, stroke) {
    const entries = `/ca ${fixed(fill)}/CA ${fixed(stroke)}`;
    this.write(`/Opacity${[...this.opacities.add(entries)].indexOf(entries)} gs`);
  }

  async paint(pen, x, y, width, height) {
    const { canvas } = pen;
    const rgba = pen.getImageData(0, 0, canvas.width, canvas.height).data;
    const common = `/Subtype/Image/Width ${canvas.width}/Height ${canvas.height}/BitsPerComponent 8`;
    const alpha = rgba.filter((_, index) => index % 4 === 3);
    const rgb = rgba.filter((_, index) => index % 4 !== 3);
    const mask = await this.addStream(`${common}/ColorSpace/DeviceGray`, alpha);
    const image = await this.addStream(`${common}/ColorSpace/DeviceRGB/SMask ${mask}`, rgb);
    this.write(fixed(width, 0, 0, -height, x, y + height), `cm /Image${this.images.length} Do`);
    this.images.push(image);
  }

  // Returns a reference to the new object.
  async addStream(entries, content) {
    const deflated = new Blob([content]).stream().pipeThrough(new CompressionStream("deflate"));
    const data = await new Response(deflated).blob();
    const head = `<<${entries}/Filter/FlateDecode/Length ${data.size}>>\nstream\n`;
    return `${this.objects.push(new Blob([head, data, "\nendstream"]))} 0 R`;
  }

  async file() {
    const contents = await this.addStream("", this.commands.join("\n"));
    const opacities = [...this.opacities].map((entries, n) => `/Opacity${n}<<${entries}>>`);
    const images = this.images.map((reference, n) => `/Image${n} ${reference}`);
    this.objects[2] = `<</Type/Page/Parent 2 0 R/MediaBox[0 0 ${this.size}]/Contents ${contents}
      /Resources<</ExtGState<<${opacities.join("")}>>/XObject<<${images.join("")}>>
      /Font<</Text<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>>>`;
    let body = new Blob(["%PDF-1.4\n"]);
    let index = "0000000000 65535 f \n";
    for (const [n, object] of this.objects.entries()) {
      index += `${String(body.size).padStart(10, "0")} 00000 n \n`;
      body = new Blob([body, `${n + 1} 0 obj\n`, object, "\nendobj\n"]);
    }
    const count = this.objects.length + 1;
    const trailer = `trailer\n<</Size ${count}/Root 1 0 R>>\nstartxref\n${body.size}\n%%EOF\n`;
    return new Blob([body, `xref\n0 ${count}\n`, index, trailer], { type: "application/pdf" });
  }
}
