import com.sun.tools.javac.file.JavacFileManager;
import com.sun.tools.javac.parser.JavaTokenizer;
import com.sun.tools.javac.parser.ScannerFactory;
import com.sun.tools.javac.parser.Tokens;
import com.sun.tools.javac.util.Context;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints the strings and comments that javac's scanner finds. See main.go for the format. */
class Oracle extends JavaTokenizer {
    private final StringBuilder spans = new StringBuilder();
    private final String source;
    private int chars, bytes;

    Oracle(ScannerFactory factory, String source) {
        super(factory, source.toCharArray(), source.length());
        this.source = source;
    }

    /** Turns an offset in chars, no less than the last, into one in bytes. */
    private int byteOffset(int offset) {
        bytes += source.substring(chars, offset).getBytes(StandardCharsets.UTF_8).length;
        chars = offset;
        return bytes;
    }

    private void add(char kind, int start, int end) {
        spans.append(kind).append(' ').append(byteOffset(start)).append(' ').append(byteOffset(end)).append(' ');
    }

    @Override
    protected Tokens.Comment processComment(int start, int end, Tokens.Comment.CommentStyle style) {
        add('c', start, end);
        return super.processComment(start, end, style);
    }

    private String spans() {
        while (true) {
            Tokens.Token token = readToken();
            switch (token.kind) {
                case EOF: return spans.toString();
                case ERROR: return "!a lexical error at " + token.pos;
                case STRINGLITERAL, CHARLITERAL: add('s', token.pos, token.endPos); break;
                default:
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Context context = new Context();
        JavacFileManager.preRegister(context);
        ScannerFactory factory = ScannerFactory.instance(context);
        for (String path : new String(System.in.readAllBytes()).split("\n")) {
            System.out.println(new Oracle(factory, Files.readString(Path.of(path))).spans());
        }
    }
}
