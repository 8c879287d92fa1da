# Installation and the Debian package.
PREFIX ?= /usr/local
DEB_MAINTAINER ?= forester developers <forester@localhost>
DEB_FOLDER ?= build

DEST = $(DESTDIR)$(PREFIX)
ZSH_COMPLETIONS ?= share/zsh/site-functions
# SOURCE:PLACE, under the prefix.
DATA = docs/forester.1:share/man/man1/forester.1 \
	cli/completions/forester.bash:share/bash-completion/completions/forester \
	cli/completions/forester.zsh:$(ZSH_COMPLETIONS)/_forester \
	cli/completions/forester.fish:share/fish/vendor_completions.d/forester.fish

install: $(PROGRAM)
	install -D -m 755 $(PROGRAM) '$(DEST)/bin/forester'
	ln -sf forester '$(DEST)/bin/kubectl-forester'
	set -e; for file in $(DATA); do install -D -m 644 "$${file%:*}" '$(DEST)'/"$${file#*:}"; done

uninstall:
	$(RM) '$(DEST)/bin/forester' '$(DEST)/bin/kubectl-forester'
	set -e; for file in $(DATA); do $(RM) '$(DEST)'/"$${file#*:}"; done

DEB_WORK = $(BUILD)/deb
deb: $(PROGRAM)
	$(RM) -r $(DEB_WORK)
	$(MAKE) install DESTDIR=$(DEB_WORK)/debian/forester PREFIX=/usr ZSH_COMPLETIONS=share/zsh/vendor-completions
	cli/deb.sh $(DEB_WORK) $(VERSION) '$(DEB_MAINTAINER)' '$(DEB_FOLDER)'

.PHONY: install uninstall deb
