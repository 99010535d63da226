// A travel survey: agreement on ordered scales, and a question that takes several answers.
//
//   deno run --allow-read examples/survey.ts [survey.csv]
//
// The sample's respondents are made up.

import { across, count, desc, meanOf, pick, readCsv } from "lacuna";
import sample from "./survey.csv" with { type: "text" };

const SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"];
const QUESTIONS = /^q_/;

const people = (await readCsv(Deno.args[0] ?? new TextEncoder().encode(sample)))
  .derive((c) => across(c, QUESTIONS, (answer) => answer.cast({ factor: SCALE })));

// How many gave each answer. Every level has its column, in order, even one that nobody chose.
const answers = await people
  .pivotLonger(QUESTIONS, { namesTo: "question", valuesTo: "answer", dropMissing: true })
  .count("question", "answer")
  .complete("question", "answer", { fill: { n: 0 } })
  .derive((c) => ({ question: c.question.slice("q_".length) }))
  .pivotWider({ namesFrom: "answer", valuesFrom: "n" });
console.log(answers);

// The weighted percentage who agree, by age.
const byAge = await people
  .groupBy((c) => ({ age: c.age.cut([34, 59], { labels: ["18-34", "35-59", "60+"] }) }))
  .aggregate((c) => ({
    n: count(),
    ...across(
      c,
      QUESTIONS,
      (answer) => answer.ge("Agree").weightedMean(c.weight).mul(100).round(1),
    ),
  }))
  .collect();
console.log(byAge);

// A person counts once for each way in which they travel.
const byTransport = await people
  .derive((c) => ({
    agrees: meanOf(pick(c, QUESTIONS).map((answer) => answer.ge("Agree"))),
    everyone: count(),
    transport: c.transport.split(";"),
  }))
  .explode("transport")
  .groupBy((c) => ({ transport: c.transport.trim().fillMissing("No answer") }))
  .aggregate((c) => ({
    n: count(),
    share: count().div(c.everyone.first()).round(2),
    agrees: c.agrees.mean().round(3),
    safe: c.q_safe.mode(),
  }))
  .sort(desc("n"), "transport")
  .collect();
console.log(byTransport);
