package dev.siding.internal.store;

import static java.util.Objects.requireNonNullElse;

import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Masking;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps the store's password, and the URL that may hold it, out of what a driver's errors say. */
public final class Passwords {
  private static final Pattern IN_URL = Pattern.compile("(?i)password=([^&]+)|//[^/@]*:([^@]+)@");

  private final List<String> hidden = new ArrayList<>();

  public Passwords(Settings settings) {
    this(settings, null);
  }

  /** Also hides the password as it is sent, which a URL may spell otherwise. */
  public Passwords(Settings settings, @Nullable String sent) {
    if (sent != null) {
      hidden.add(sent);
    }
    settings.find(Setting.PASSWORD).filter(password -> !password.isEmpty()).ifPresent(hidden::add);
    Matcher inUrl = IN_URL.matcher(settings.find(Setting.URL).orElse(""));
    while (inUrl.find()) {
      hidden.add(requireNonNullElse(inUrl.group(1), inUrl.group(2)));
    }
  }

  public String hide(String message) {
    String text = message;
    for (String secret : hidden) {
      text = text.replace(secret, Masking.MASK);
    }
    return text;
  }

  /** The error, unless its stack trace would show a secret. */
  public @Nullable Throwable causeIfClean(Throwable error) {
    String trace = hidden.isEmpty() ? "" : Text.stackTrace(error);
    return hide(trace).equals(trace) ? error : null;
  }
}
