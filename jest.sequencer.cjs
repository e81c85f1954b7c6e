// With no timings, as in CI, Jest starts the largest files first. The longest tests are small files that import their
// scenarios, and one that started last would run alone while the other workers idle.
const { default: Sequencer } = require('@jest/test-sequencer');

const LONG = /\/test\/(e2e|faults|simulator)\//;

module.exports = class LongTestsFirst extends Sequencer {
  async sort(tests) {
    const sorted = await super.sort(tests);
    return sorted.toSorted((a, b) => Number(LONG.test(b.path)) - Number(LONG.test(a.path)));
  }
};
