-- A study replaces the one of the same name.
DELETE FROM study_domains WHERE study IN (SELECT study FROM new_domains);
DELETE FROM study_scores WHERE study IN (SELECT study FROM new_domains);
DELETE FROM study_leads WHERE study IN (SELECT study FROM new_domains);
DELETE FROM study_ablations WHERE study IN (SELECT study FROM new_domains);
DELETE FROM study_contrasts WHERE study IN (SELECT study FROM new_domains);
DELETE FROM study_weights WHERE study IN (SELECT study FROM new_domains);
DELETE FROM study_agreements WHERE study IN (SELECT study FROM new_domains);
DELETE FROM study_errors WHERE study IN (SELECT study FROM new_domains);
DELETE FROM study_deletions WHERE study IN (SELECT study FROM new_domains);

INSERT INTO study_domains BY NAME FROM new_domains;
INSERT INTO study_scores BY NAME FROM new_scores;
INSERT INTO study_leads BY NAME FROM new_leads;
INSERT INTO study_ablations BY NAME FROM new_ablations;
INSERT INTO study_contrasts BY NAME FROM new_contrasts;
INSERT INTO study_weights BY NAME FROM new_weights;
INSERT INTO study_agreements BY NAME FROM new_agreements;
INSERT INTO study_errors BY NAME FROM new_errors;
INSERT INTO study_deletions BY NAME FROM new_deletions;
