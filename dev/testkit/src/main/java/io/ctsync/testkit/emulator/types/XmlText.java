package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.SqlError;
import java.io.StringReader;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** The xml type stores content, not text: it drops the declaration and, unless told otherwise, blank text nodes. */
final class XmlText {
    private static final Pattern DECLARATION = Pattern.compile("^<\\?xml\\s[^>]*\\?>");
    private static final Pattern BLANK_TEXT = Pattern.compile("(?<=>)[ \\t\\r\\n]+(?=<)");
    private static final Pattern EMPTY_ELEMENT = Pattern.compile("<([^\\s<>/!?]+)((?:\\s[^<>]*[^<>/])?)></\\1>");

    private XmlText() {}

    static String normalize(String text, boolean unicode, boolean keepsWhiteSpace) {
        Matcher declaration = DECLARATION.matcher(text);
        if (unicode
                && declaration.find()
                && declaration.group().toLowerCase(Locale.ROOT).contains("utf-8")) {
            throw new SqlError(9402, "XML parsing: unable to switch the encoding");
        }
        String content = declaration.replaceFirst("");
        requireWellFormed(content);
        if (!keepsWhiteSpace) {
            content = BLANK_TEXT.matcher(content.isBlank() ? "" : content).replaceAll("");
        }
        return EMPTY_ELEMENT.matcher(content).replaceAll("<$1$2/>");
    }

    private static void requireWellFormed(String content) {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        try {
            // The type takes fragments, so the parser needs a root around them.
            XMLStreamReader reader = factory.createXMLStreamReader(new StringReader("<r>" + content + "</r>"));
            int event = reader.next();
            while (event != XMLStreamConstants.END_DOCUMENT) {
                event = reader.next();
            }
        } catch (XMLStreamException e) {
            throw new SqlError(9400, "XML parsing: the text is not well-formed");
        }
    }
}
