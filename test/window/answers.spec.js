import { send } from '../support/app.js';
import { button, expect, gate, long, region, test, turn } from '../support/window.js';

const fence = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

test('diagrams, maths and alerts are drawn when needed, and stay text', long, async ({ openWindow, server }) => {
  const { page } = await openWindow();
  const loaded = [];
  page.on('request', (request) => loaded.push(request.url()));
  const transcript = region(page, 'Transcript');
  await turn(page, server, 'at $5 or $10');
  expect(loaded.filter((url) => /formula|katex|diagram/i.test(url))).toEqual([]);

  const text = [
    '> [!WARNING]\n> Retries are **not** free.',
    'The wait is $t_n = 2^n$ seconds, so in all:',
    '\\[\n\\sum_{n=0}^{k} 2^n = \\frac{2^{k+1} - 1}{1}\n\\]',
    `A link $\\href{${server.url}/a}{here}\\includegraphics{${server.url}/b}$ and a broken $\\frac{1$ one.`,
    fence(
      'mermaid',
      `flowchart LR\n  A[Send] --> B{"Failed? <img src=x onerror='window.ran=1'>"} -->|yes| C[Wait] --> A\n  click A "${server.url}/c"`,
    ),
    fence('mermaid', 'flowchart LR\n  A[ -->'),
  ].join('\n\n');
  server.add({ text });
  await send(page, 'Explain.');
  await expect(transcript.getByRole('note', { name: 'Warning' })).toContainText('Retries are not free.');
  await expect(transcript.locator('.formula.display math mfrac')).toHaveCount(1);
  await expect(transcript).toContainText('A link $\\href{');
  await expect(transcript).toContainText('a broken $\\frac{1$ one');
  const diagram = transcript.getByRole('img', { name: 'Diagram' });
  await expect.poll(() => diagram.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await expect(transcript).toContainText('This diagram cannot be drawn. Error at line 2');
  await expect(transcript.locator('.markdown a')).toHaveCount(0);
  await expect(transcript.locator('.markdown img')).toHaveCount(1);
  expect(loaded.filter((url) => !/^(file|data):/.test(url))).toEqual([]);
  expect(loaded.some((url) => url.includes('formula'))).toBe(true);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  const light = await diagram.getAttribute('src');
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(diagram).not.toHaveAttribute('src', light);
  await button(transcript, 'Show the source').click();
  await expect(transcript).toContainText('C[Wait]');
});

test(
  'a long plan is shown whole and from its top, and stays once it is answered',
  long,
  async ({ openWindow, server }) => {
    const steps = Array.from({ length: 60 }, (_, at) => `${at + 1}. Step number ${at + 1}.`);
    server.add(
      { calls: [{ name: 'propose_plan', args: { plan: `# The plan\n\n${steps.join('\n')}` } }] },
      { text: 'Begun.' },
    );
    const { page } = await openWindow({ mode: 'plan' });
    await send(page, 'Plan it.');
    const card = region(page, 'Approval');
    await expect(card.getByRole('heading', { name: 'The plan' })).toBeInViewport();
    const scrolling = (top) =>
      [top, ...top.querySelectorAll('*')].filter((one) => one.scrollHeight > one.clientHeight + 9);
    expect(await card.evaluate(scrolling)).toEqual([]);
    await button(page, 'Go to the end of the plan').click();
    await expect(card.getByText('Step number 60.')).toBeInViewport();
    await button(card, 'Approve in Ask').click();
    await expect(region(page, 'Transcript').getByText('Begun.')).toBeInViewport();
    await expect(region(page, 'Proposed plan').getByRole('listitem')).toHaveCount(60);
  },
);

test('an image follows its file while the turn goes on', long, async ({ openWindow, server }) => {
  const svg = (width) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20"/>`;
  const { page, root } = await openWindow({ files: { 'a chart.svg': svg(30) }, mode: 'auto' });
  const drawnWidth = () => page.getByRole('img', { name: 'Chart' }).evaluate((image) => image.naturalWidth);
  server.add({ text: `![Chart](file://${root}/a%20chart.svg)` });
  await send(page, 'Show it.');
  await expect.poll(drawnWidth).toBe(30);
  await expect(region(page, 'Now')).toBeHidden();
  const { hold, release } = gate();
  const edit = { name: 'shell', args: { command: `echo '${svg(60)}' > 'a chart.svg'` } };
  server.add({ calls: [edit] }, { text: 'Redrawn.', hold });
  await send(page, 'Wider.');
  await expect.poll(drawnWidth).toBe(60);
  release();
});
