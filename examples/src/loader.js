// Decoded data reaches a sink through a local name.
const settings = atob("Y29uc29sZS5sb2coImhlbGxvIik=");
globalThis["ev" + "al"](settings);
