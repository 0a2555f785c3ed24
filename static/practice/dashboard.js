// The timer stands still, so that two runs see the same cycle. The address chooses it: ?timer=07:15
const timer = new URLSearchParams(location.search).get("timer") ?? "04:20";
const byId = (id) => document.getElementById(id);
const acorns = () => Number(localStorage.getItem("practice-acorns"));

byId("timer").textContent = timer;
byId("acorns").textContent = acorns();

byId("collect").addEventListener("click", () => {
  const isRepeat = localStorage.getItem("practice-cycle") === timer;
  localStorage.setItem("practice-cycle", timer);
  localStorage.setItem("practice-acorns", acorns() + 1);
  byId("acorns").textContent = acorns();
  byId("result").textContent = isRepeat ? "Collected again, in the same cycle as last time." : "One acorn collected.";
});

const canvas = byId("painted");
const pen = canvas.getContext("2d");
pen.fillStyle = "#16251b";
pen.fillRect(0, 0, canvas.width, canvas.height);
Object.assign(pen, { fillStyle: "#b9f0c4", font: "bold 56px sans-serif", textAlign: "center", textBaseline: "middle" });
pen.fillText(timer, canvas.width / 2, canvas.height / 2 + 3, canvas.width - 32);

for (const link of document.querySelectorAll("nav a")) {
  if (link.textContent === timer) link.setAttribute("aria-current", "page");
}
