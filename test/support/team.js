// Scripts for a tree of sessions on one scripted server.

/** `scripts` maps a text, such as a brief's title, to the replies for the session whose first request holds it. */
export function team(scripts) {
  const left = Object.entries(scripts).map(([name, replies]) => ({ name, replies: [...replies] }));
  return (request) => {
    const opening = request.messages.slice(0, request.messages.findIndex(({ role }) => role !== 'user') >>> 0);
    const reply = left.find(({ name }) => opening.some(({ text }) => text.includes(name)))?.replies.shift();
    return typeof reply === 'function' ? reply(request) : reply;
  };
}

export const delegate = (prompt, rest) => ({ calls: [{ name: 'agent', args: { prompt, ...rest } }] });

export const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });
