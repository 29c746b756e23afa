// Nothing here is reported, though a text search for eval(x) finds plenty.
const pattern = /eval\(.*\)/;
const pixel = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";

export function Score({ model, input }) {
  const result = model.eval(input);
  return <img src={pixel} alt={pattern.test(result) ? "code" : "text"} />;
}

export const Advice = () => <p>Never call eval(input) or document.write(input).</p>;
